"""What one account's report is to be read with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from source_admob.reports.early import FetchInTurn
from source_admob.reports.memory import MemoryBudget
from source_admob.reports.pace import Pace
from source_admob.reports.period import Slices
from source_admob.reports.report import Report, Row
from source_admob.reports.resume import definition_of


@dataclass(frozen=True, kw_only=True)
class Job:
    stream: str
    report: Report
    config: Mapping[str, Any]
    account_columns: Mapping[str, str]  # publisher_id, currency_code and reporting_time_zone.
    payment_currency: str | None  # Given if receipts say what each day earned in it.
    selected_columns: list[str]
    today: date  # In the account's time zone.
    synced_at: str
    slices: Slices
    row_cap: int
    small_lookback_rows: int
    fetch: FetchInTurn
    transform: Callable[[Row], None] | None  # Applies the manifest's transformations to a record.
    memory: MemoryBudget
    pace: Pace

    @property
    def publisher_id(self) -> str:
        return self.account_columns["publisher_id"]

    @property
    def currency_code(self) -> str:
        return self.account_columns["currency_code"]

    @property
    def definition(self) -> dict[str, Any] | None:
        return definition_of(self.stream, self.config)

    @property
    def salt(self) -> bytes:
        """Part of every digest, so that days are sent again when other columns are selected.

        is_remainder is left out, or a table from before that column would get all its history again.
        """
        columns = sorted(set(self.selected_columns) - {"is_remainder"})
        return repr((columns, self.definition)).encode()
