"""Reads one account through the connector, and keeps what the checks need of each reply."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import chain, islice
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import msgspec

from admob_pipeline.doctor.privacy import Scrubber
from admob_pipeline.doctor.replies import ReplyInspector
from source_admob.config import KEPT_DAYS
from source_admob.probe import TRANSIENT, Account, AdmobError, Probe, Query, RequestLimitError

MOST_OUTAGES_IN_A_ROW = 2
NAME_KEYS = ("display_name", "app_store_id")


class StoppedError(Exception):
    """No more requests are made for this account. The message says why."""


class Row(NamedTuple):
    """Enough of a record to add it up, and to tell whether a second reading has it too."""

    day: date
    app_id: str | None
    earnings: int
    impressions: int
    fingerprint: int


@dataclass(frozen=True)
class Reading:
    query: Query
    rows: list[Row]
    is_cut: bool
    seconds: float
    bytes_per_record: int

    def earnings_by_day(self) -> Counter[date]:
        earnings: Counter[date] = Counter()
        for row in self.rows:
            earnings[row.day] += row.earnings
        return earnings

    def days_with_revenue(self) -> list[date]:
        return sorted(day for day, earnings in self.earnings_by_day().items() if earnings > 0)


class AccountReader:
    def __init__(
        self, probe: Probe, account: Account, config: Mapping[str, Any], scrubber: Scrubber, now: datetime
    ) -> None:
        self.today = now.astimezone(ZoneInfo(account.reporting_time_zone)).date()
        self.config, self.reports, self.suggested_reports = config, probe.reports, probe.suggested_reports
        self.concurrency = probe.concurrency
        self.replies = ReplyInspector(scrubber)
        self.seconds: list[float] = []  # Of each report that was answered.
        self.oldest_revenue: date | None = None  # Set by the check that finds it.
        self._probe, self._account, self._scrubber = probe, account, scrubber
        self._readings: dict[Query, Reading] = {}
        self._outages_in_a_row = 0

    @property
    def requests(self) -> int:
        return self._probe.report_requests(self._account)

    @property
    def first_sync_period(self) -> tuple[date, date]:
        """The first and last day that the config asks for."""
        start, end = self.config["start_date"], self.config["end_date"]
        last = min(date.fromisoformat(end), self.today) if end else self.today
        first = date.fromisoformat(start) if start else last - timedelta(self.config["initial_sync_days"])
        return max(first, self.today - timedelta(KEPT_DAYS)), last

    def read_list(self, stream: str) -> None:
        with self._unless_stopped():
            items = self._probe.read_list(stream, self._account.publisher_id)
        self.replies.see_list(stream, items)
        self._scrubber.hide_names(_names_in(items))

    def ask(self, query: Query) -> Reading:
        with self._unless_stopped():
            reply = self._probe.ask(self._account, query)
        self.seconds.append(reply.seconds)
        self.replies.see_reply(query.report, reply)
        records = iter(reply.records)  # All of them at once could take hundreds of megabytes.
        sample = list(islice(records, 1))
        rows = self._rows(query, chain(sample, records))
        return Reading(query, rows, reply.is_cut, reply.seconds, bytes_per_record=len(msgspec.json.encode(sample)))

    def ask_once(self, query: Query) -> Reading:
        """For a small report that several checks need."""
        if query not in self._readings:
            self._readings[query] = self.ask(query)
        return self._readings[query]

    @contextmanager
    def _unless_stopped(self) -> Iterator[None]:
        """While Google is down, each further request would only wait for its timeouts."""
        if self._outages_in_a_row >= MOST_OUTAGES_IN_A_ROW:
            raise StoppedError("Google kept failing, so no more was asked.")
        try:
            yield
        except RequestLimitError as error:
            raise StoppedError(str(error)) from None
        except AdmobError as error:
            self._outages_in_a_row = self._outages_in_a_row + 1 if error.failure_type == TRANSIENT else 0
            raise
        self._outages_in_a_row = 0

    def _rows(self, query: Query, records: Iterable[Mapping[str, Any]]) -> list[Row]:
        name_columns = [
            column
            for dimension in query.report.dimensions
            for column in (dimension.column, dimension.label_column)
            if column and column.endswith("_name")
        ]
        compared = ["dimension_key", *(metric.column for metric in query.report.metrics if metric.adds_up)]
        asked_days = {str(day): day for day in query.days}
        rows: list[Row] = []
        names: set[str | None] = set()
        for record in records:
            self.replies.see_record(record)
            names.update(record[column] for column in name_columns)
            if day := asked_days.get(record["date"]):  # A sync counts no other row.
                earnings = record.get("estimated_earnings_micros") or 0
                fingerprint = hash(tuple(record[column] for column in compared))
                rows.append(Row(day, record.get("app_id"), earnings, record.get("impressions") or 0, fingerprint))
        self._scrubber.hide_names(filter(None, names))
        return rows


def _names_in(node: Any) -> Iterator[str]:
    """The names that the account's owner chose, at any depth of a list."""
    if isinstance(node, list):
        for item in node:
            yield from _names_in(item)
    elif isinstance(node, dict):
        yield from (node[key] for key in NAME_KEYS if isinstance(node.get(key), str))
        yield from _names_in(list(node.values()))
