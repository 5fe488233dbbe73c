"""AdMob's own totals for each day: the same report, filters and currency by DATE alone."""

from base64 import b64encode
from collections.abc import Collection
from datetime import date
from hashlib import sha256

from source_admob.errors import AdmobError, RequestFailedError, TooLargeError
from source_admob.reports.calendar import span
from source_admob.reports.report import EARNINGS, Fetch, Query, Report
from source_admob.reports.windows import DayQueue

DAYS_A_REQUEST = 365
EMPTY_DAY = "-"  # The digest of a day with no total and no rows, which keeps the state small.

Total = dict[str, int]  # Each metric that adds up, by its exact column.


class Totals:
    """A day without traffic has no total, and neither has any day of a report that can't be added up."""

    def __init__(self, fetch: Fetch, report: Report, row_cap: int, *, in_account_currency: bool = False) -> None:
        self.failures: dict[date, AdmobError] = {}
        self._fetch = fetch
        self._report = report.totals
        self._longest = max(1, min(DAYS_A_REQUEST, row_cap - 1))
        self._in_account_currency = in_account_currency
        self._totals: dict[date, Total] = {}
        self._first_day = date.max  # Of those that have a total.

    def ask(self, days: Collection[date]) -> None:
        """Replaces what is known of these days. Those that can't be asked for are added to `failures`."""
        if not (self._report and days):
            return
        wanted = set(days)
        queue = DayQueue(span(min(days), max(days)), self._longest)  # Days in between cost less than more requests.
        while window := queue.next_run():
            query = Query(self._report, min(window), max(window), len(window) > 1, self._in_account_currency)
            try:
                found = self._read(query) or self._read(query)  # An empty answer may be false.
            except TooLargeError:
                queue.too_large(window)
            except AdmobError as error:
                queue.failed(window, error)
            else:
                queue.succeeded(window)
                self._totals |= {day: found.get(day, {}) for day in window if day in wanted}
        self.failures |= {day: error for day, error in queue.failures.items() if day in wanted}
        self._first_day = min((day for day, total in self._totals.items() if total), default=date.max)

    def of(self, day: date) -> Total:
        """Empty if the day has none."""
        return self._totals.get(day, {})

    def earnings(self, day: date) -> int:
        return self.of(day).get(EARNINGS, 0)

    def has_one_before(self, day: date) -> bool:
        return self._first_day < day

    @property
    def are_all_empty(self) -> bool:
        return not any(self._totals.values())

    def digest(self, day: date, places: int, salt: bytes) -> str:
        """States hold these, so with another recipe every day would be sent again."""
        if not places and not self.of(day):
            return EMPTY_DAY
        return b64encode(sha256(salt + repr(self.of(day) or None).encode()).digest()[:6]).decode()

    def _read(self, query: Query) -> dict[date, Total]:
        asked = {str(day): day for day in query.days}
        columns = [metric.exact_column for metric in query.report.metrics]
        totals: dict[date, Total] = {}
        for record in self._fetch(query).records:
            if record["validation_error"] and record.get(EARNINGS, 0) is None:
                raise RequestFailedError(f"AdMob's total is unreadable: {record['validation_error']}.")
            if record["date"] in asked and any(record[name] for name in columns):
                total = totals.setdefault(asked[record["date"]], dict.fromkeys(columns, 0))
                for name in columns:
                    total[name] += record[name] or 0
        return totals
