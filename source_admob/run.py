"""The `source-admob` command. Unlike the CDK's entry point, it masks every secret and writes records in batches."""

import logging
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from typing import BinaryIO

from airbyte_cdk import models
from airbyte_cdk.entrypoint import AirbyteEntrypoint
from airbyte_cdk.logger import is_platform_debug_log_enabled

from source_admob.config import MAX_STATE_FILE_BYTES, clean, read_config, read_json
from source_admob.errors import ConfigError, SyncFailedError, explained, is_expected
from source_admob.output import Output, OutputClosed
from source_admob.process import prepare_process
from source_admob.runner.messages import Item, error_message
from source_admob.source import SourceAdmob

logger = logging.getLogger("source_admob")


def run() -> None:
    prepare_process()
    try:
        # Buffered even under PYTHONUNBUFFERED, where a write to a full pipe may be cut short.
        with os.fdopen(sys.stdout.fileno(), "wb", closefd=False) as stdout:
            code = main(sys.argv[1:], stdout)
    except (OutputClosed, OSError) as error:
        print(f"Can't write the output: {error}", file=sys.stderr)
        code = 1
    os._exit(code)  # An ordinary exit would wait for any of the CDK's workers that is still in a request.


def main(arguments: list[str], stdout: BinaryIO, source: SourceAdmob | None = None) -> int:
    """Runs one command, and returns its exit code."""
    options = AirbyteEntrypoint.parse_args(arguments)
    if not options.command:
        AirbyteEntrypoint.parse_args(["--help"])
    output, root = Output(stdout), logging.getLogger()
    handlers, root.handlers = root.handlers, [output]
    try:
        with redirect_stdout(sys.stderr):  # The CDK's HttpRequester prints on a 429, maybe in the middle of a record.
            for item in _items(source or SourceAdmob(), options):
                output.write(item)
    except SyncFailedError:
        return 1
    except Exception as error:  # noqa: BLE001
        failure = explained(error)
        output.write(error_message(str(failure), failure.failure_type))
        if options.command != "check" or not is_expected(error):
            return 1  # For a check, the protocol keeps this for one that couldn't be made.
        status = models.AirbyteConnectionStatus(models.Status.FAILED, str(failure))
        output.write(models.AirbyteMessage(models.Type.CONNECTION_STATUS, connectionStatus=status))
    finally:
        root.handlers = handlers
    return 0


def _items(source: SourceAdmob, options: Namespace) -> Iterator[Item]:
    if options.command == "spec":
        yield models.AirbyteMessage(models.Type.SPEC, spec=source.spec(logger))
        return
    config = clean(read_config(options.config))
    # Only this package's logger: at DEBUG, the CDK and its libraries print headers and bodies.
    debug = options.debug or config["enable_debug_logging"] or is_platform_debug_log_enabled()
    logger.setLevel(logging.DEBUG if debug else logging.INFO)
    if options.command == "check":
        yield models.AirbyteMessage(models.Type.CONNECTION_STATUS, connectionStatus=source.check(logger, config))
    elif options.command == "discover":
        yield models.AirbyteMessage(models.Type.CATALOG, catalog=source.discover(logger, config))
    else:
        yield from source.read_batches(config, _read_catalog(options.catalog), _read_state(options.state))


def _read_catalog(path: str) -> models.ConfiguredAirbyteCatalog:
    content = read_json(path, "catalog")
    try:
        return models.ConfiguredAirbyteCatalogSerializer.load(content)
    except Exception:  # noqa: BLE001  # The serializer's own message would repeat the file, which may be the config.
        raise ConfigError(
            "The catalog file isn't a configured Airbyte catalog: each entry of `streams` needs a stream (name, "
            "json_schema, supported_sync_modes), a sync_mode and a destination_sync_mode."
        ) from None


def _read_state(path: str | None) -> list[models.AirbyteStateMessage]:
    if not path:
        return []
    content = read_json(path, "state", MAX_STATE_FILE_BYTES) or []
    with suppress(Exception):
        messages = [models.AirbyteStateMessageSerializer.load(item) for item in content]
        if all(message.stream for message in messages):
            return messages
    raise ConfigError("The state file is unreadable: it must be a list of each stream's last `state` object.")
