"""Tells a report's DatetimeBasedCursor where each account stands, and reads its settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from airbyte_cdk.sources.declarative.datetime.min_max_datetime import MinMaxDatetime
from airbyte_cdk.sources.declarative.interpolation import InterpolatedString
from airbyte_cdk.sources.declarative.migrations.state_migration import StateMigration
from isodate import parse_duration

from source_admob.codes import Code
from source_admob.errors import ConfigError
from source_admob.reports.calendar import KEPT_DAYS
from source_admob.sync import Sync


@dataclass
class CursorsFromLedger(StateMigration):
    """The CDK's cursors follow records' dates and pass failed slices, so they are set from the ledger instead.

    An account that the ledger lacks gets none, and so has slices from start_datetime on.
    """

    config: dict[str, Any]
    declarative_stream: Any

    def should_migrate(self, stream_state: Mapping[str, Any]) -> bool:
        return self.declarative_stream.name in Sync.of(self.config).ledgers

    def migrate(self, stream_state: Mapping[str, Any]) -> Mapping[str, Any]:
        declared = self.declarative_stream.incremental_sync
        stream, sync = self.declarative_stream.name, Sync.of(self.config)
        settings = CursorSettings.of(declared, self.config)
        if settings.start > settings.end:
            sync.summary.warn(Code.DAYS_LEFT_OUT, f"No day up to {settings.end} is left to read.", stream)
        end = settings.end  # A cursor past it would make no slice.
        cursors = [
            {"partition": {"publisher_id": key}, "cursor": {declared.cursor_field: str(min(account.cursor, end))}}
            for key, account in sync.ledgers[stream].accounts.items()
            if account.cursor
        ]
        return {"states": cursors}


@dataclass(frozen=True)
class CursorSettings:
    """They also bound the days before the cursor's slices, whose totals every sync checks."""

    start: date
    end: date
    lookback_days: int
    step_days: int

    @classmethod
    def of(cls, declared: Any, config: Mapping[str, Any]) -> Self:
        """`declared` is the CDK's model of the manifest's incremental_sync."""
        if not (declared and declared.end_datetime and declared.datetime_format == "%Y-%m-%d"):
            raise ConfigError("manifest.yaml: a report's cursor needs end_datetime, and %Y-%m-%d as datetime_format.")
        return cls(
            start=_day(declared.start_datetime, declared, config),
            end=_day(declared.end_datetime, declared, config),
            lookback_days=_days(declared.lookback_window or "P0D", declared, config),
            step_days=_days(declared.step or f"P{KEPT_DAYS}D", declared, config),
        )


def _day(setting: Any, declared: Any, config: Mapping[str, Any]) -> date:
    """The setting is a template, or a MinMaxDatetime."""
    keys = {"datetime": setting} if isinstance(setting, str) else setting.dict()
    moment = MinMaxDatetime(
        datetime=keys["datetime"],
        min_datetime=keys.get("min_datetime") or "",
        max_datetime=keys.get("max_datetime") or "",
        datetime_format=keys.get("datetime_format") or declared.datetime_format,
        parameters=declared.parameters or {},
    )
    return moment.get_datetime(config).date()


def _days(template: str, declared: Any, config: Mapping[str, Any]) -> int:
    duration = parse_duration(InterpolatedString.create(template, parameters=declared.parameters or {}).eval(config))
    start = date(2000, 1, 1)  # Months have no length in days without one.
    return int((start + duration - start).days)
