"""The tap: it hands Singer's config, catalog and state to the connector, and relays what that reads."""

import logging
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any, ClassVar

import click
from airbyte_cdk.models import ConfiguredAirbyteCatalog
from airbyte_cdk.sources.source import ExperimentalClassWarning
from singer_sdk import Tap
from singer_sdk.helpers.capabilities import CapabilitiesEnum, PluginCapabilities, TapCapabilities

from source_admob.config import CREDENTIALS, MAX_STATE_FILE_BYTES, clean, read_config, read_json
from source_admob.errors import AdmobError, SyncFailedError
from source_admob.runner.messages import Batch
from source_admob.source import SourceAdmob
from tap_admob.bookmarks import airbyte_state, read_bookmarks
from tap_admob.catalog import read_choices
from tap_admob.settings import from_environment, settings_schema
from tap_admob.stream import AdmobStream
from tap_admob.writer import Writer

SOURCE = SourceAdmob()


class TapAdmob(Tap):
    """Singer tap for Google AdMob: accounts, apps, ad units, and daily network, mediation and campaign reports."""

    name = "tap-admob"
    package_name = "airbyte-source-admob"
    config_jsonschema = settings_schema(SOURCE.spec(logging.getLogger(name)).connectionSpecification)
    capabilities: ClassVar[list[CapabilitiesEnum]] = [
        TapCapabilities.CATALOG,
        TapCapabilities.STATE,
        TapCapabilities.DISCOVER,
        PluginCapabilities.ABOUT,
    ]

    def __init__(
        self,
        *,
        config: dict[str, Any] | None = None,
        catalog: Any = None,
        state: Any = None,
        parse_env_config: bool = False,
        validate_config: bool = True,
    ) -> None:
        warnings.simplefilter("ignore", ExperimentalClassWarning)  # The SDK's command turns such warnings on.
        written = dict(config or {})
        if parse_env_config:
            written |= from_environment(self.config_jsonschema["properties"])
        if not validate_config:  # Discovery makes no request, and Singer tools run it before the login is set.
            written |= {key: "unset" for key in CREDENTIALS if not written.get(key)}
        self._writer = Writer()
        with _same_signal_handlers():
            # The connector judges the config: the SDK accepts fewer forms, and its messages show values.
            settings = clean(written)
            super().__init__(config=settings, validate_config=False, setup_mapper=False, message_writer=self._writer)
        if self.config["enable_debug_logging"]:
            logging.getLogger("source_admob").setLevel(logging.DEBUG)
        self._bookmarks = read_bookmarks({} if state is None else state)
        discovered = SOURCE.discover(self.logger, dict(self.config))
        self._admob_streams = [AdmobStream(self, stream, self.relay) for stream in discovered.streams]
        if catalog is not None:
            choices = read_choices(catalog, self.streams)
            for stream in self._admob_streams:
                stream.choose(choices.get(stream.name))

    def discover_streams(self) -> list[AdmobStream]:
        return self._admob_streams

    def sync_all(self) -> None:  # type: ignore[misc]
        """One read for all streams. The SDK's loop would give each its own, and stop at the first that fails."""
        selected = [stream for stream in self._admob_streams if stream.selected]
        for stream in selected:
            self.write_message(stream.schema_message())
        with redirect_stdout(sys.stderr):  # On a 429, the CDK's HttpRequester prints an Airbyte message.
            self.relay(selected)

    def relay(self, streams: Sequence[AdmobStream]) -> None:
        """Write the streams' records and states in the connector's order. If any fails, this raises at the end."""
        by_name = {stream.name: stream for stream in streams}
        catalog = ConfiguredAirbyteCatalog([stream.configured() for stream in streams])
        state = airbyte_state(self._bookmarks, resend=[stream.name for stream in streams if stream.resends])
        self._writer.write_state(self._bookmarks)  # Users save the last state, so a sync that moves none sends it too.
        causes = []
        try:
            for item in SOURCE.read_batches(dict(self.config), catalog, state):
                if isinstance(item, Batch):
                    self._writer.write_records(item.stream_name, by_name[item.stream_name].conform(item.rows))
                elif item.state and item.state.stream:
                    name = item.state.stream.stream_descriptor.name
                    if by_name[name].has_bookmark:
                        self._bookmarks[name] = vars(item.state.stream.stream_state)
                        self._writer.write_state(self._bookmarks)
                elif item.trace and item.trace.error:
                    causes.append(item.trace.error.message)
        except SyncFailedError as error:
            raise AdmobError(" ".join([str(error), *causes])) from None

    @classmethod
    def append_builtin_config(cls, config_jsonschema: dict[str, Any]) -> None:
        """The SDK lists the settings of stream maps and flattening, whatever the capabilities are."""

    # The command line. Its files are read by the connector, which accepts a BOM and never shows their content.

    @classmethod
    def get_singer_command(cls) -> click.Command:
        command = super().get_singer_command()
        replaced = ("catalog", "state", "test", "discover")
        command.params = [param for param in command.params if param.name not in replaced]
        command.params += [
            click.Option(["--discover"], is_flag=True, help="Print the catalog."),
            click.Option(["--catalog", "--properties"], metavar="FILE", help="Sync what this catalog selects."),
            click.Option(["--state"], metavar="FILE", help="Go on from the state that the target last printed."),
            click.Option(["--test"], is_flag=True, help="Check that every account can be read, and sync nothing."),
        ]
        return command

    @classmethod
    def cb_config(cls, ctx: click.Context, param: click.Option, value: tuple[str, ...]) -> Any:
        """The SDK would read the files here."""
        return value

    @classmethod
    def invoke(  # type: ignore[override]
        cls,
        *,
        about: bool,
        about_format: str | None,
        config: tuple[str, ...],
        discover: bool,
        catalog: str | None,
        state: str | None,
        test: bool,
    ) -> None:
        if about:
            cls.print_about(about_format)
            return
        written: dict[str, Any] = {}
        for path in config:
            if path != "ENV":
                written |= read_config(path)
        if discover:
            cls(config=written, parse_env_config="ENV" in config, validate_config=False).run_discovery()
            return
        cls.print_version(print_fn=cls.logger.info)
        tap = cls(
            config=written,
            parse_env_config="ENV" in config,
            catalog=None if catalog is None else read_json(catalog, "catalog") or {},
            state=None if state is None else read_json(state, "state", MAX_STATE_FILE_BYTES),
        )
        if test:
            # Airbyte must hear that a check passed if any account can be read. A person must hear of the others.
            if problems := SOURCE.check(tap.logger, dict(tap.config)).message:
                raise AdmobError(problems)
            tap.logger.info("Every account can be read.")
        else:
            tap.sync_all()


@contextmanager
def _same_signal_handlers() -> Iterator[None]:
    """The SDK's would exit with 0, as if the sync had finished."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield
    for number, handler in handlers.items():
        if signal.getsignal(number) is not handler:
            signal.signal(number, handler)
