"""`admob mcp`."""

from admob_pipeline.cli.options import DEFAULT_CONFIG, DEFAULT_DESTINATION, ConfigOption, DestinationOption
from admob_pipeline.mcp.server import Server
from admob_pipeline.mcp.tools import Tools
from admob_pipeline.warehouse import Warehouse


def mcp(config: ConfigOption = DEFAULT_CONFIG, destination: DestinationOption = DEFAULT_DESTINATION) -> None:
    """Serve read-only answers to an AI assistant, as an MCP server on standard input and output.

    The assistant's client starts this command. `report` needs only the config, and the other tools only the warehouse.
    """
    Server(Tools(config, Warehouse.parse(destination))).run()
