"""Reads days in detail, and reads a doubtful day again, with its total, before it is believed."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from source_admob.errors import AdmobError, TooLargeError
from source_admob.reports.calendar import DAY
from source_admob.reports.ledger import Day, Status
from source_admob.reports.memory import MemoryBudget
from source_admob.reports.places import Places, Reading
from source_admob.reports.report import Query
from source_admob.reports.splitting import DaySplitter, PartsDisagreeError
from source_admob.reports.verdicts import Judge
from source_admob.reports.windows import DayQueue, WindowSizer


@dataclass
class Window:
    """What one request, or one split day, brought."""

    readings: dict[date, Reading]
    strays: list[bytes] = field(default_factory=list)
    doubted: list[date] = field(default_factory=list)


class DetailReader:
    def __init__(
        self,
        *,
        stored: Mapping[date, Day],
        last_sync: date | None,
        judge: Judge,
        places: Places,
        splitter: DaySplitter,
        memory: MemoryBudget,
        row_cap: int,
        step_days: int,
    ) -> None:
        self.failures: dict[date, AdmobError] = {}
        self._stored = stored
        self._last_sync = last_sync
        self._judge = judge
        self._places = places
        self._splitter = splitter
        self._memory = memory
        self._step_days = step_days
        self._sizer = WindowSizer(self._known_rows, [day.places for day in stored.values() if day.places], row_cap)
        self._times_doubted: Counter[date] = Counter()
        self._shortfalls_seen: dict[date, set[int]] = defaultdict(set)

    def read(self, days: Iterable[date]) -> Generator[Window, None, None]:
        """Each window's memory stays reserved until the next is asked for. Days that fail are added to `failures`."""
        queue = DayQueue(days, self._step_days)
        while run := queue.next_run():
            days, expected_rows = self._sizer.cut(run)
            with self._memory.reserve(min(1, expected_rows / self._sizer.aim)):
                try:
                    window = self._read_window(days, expected_rows)
                except TooLargeError:
                    queue.too_large(days)
                    self._sizer.too_large()
                    continue
                except AdmobError as error:
                    queue.failed(days, error)
                    self.failures |= queue.failures
                    continue
                queue.succeeded(days)
                yield window
                window.readings.clear()  # Its caller may still hold the window, but no longer needs its rows.
            queue.put_back(self._with_new_totals(window.doubted))

    def _read_window(self, days: list[date], expected_rows: int) -> Window:
        query = Query(self._judge.report, min(days), max(days), can_shrink=len(days) > 1)
        window = Window({day: Reading(old_ids=[] if self._stored[day].has_old_ids else None) for day in query.days})
        if len(days) > 1:
            window.strays = self._places.hold(self._splitter.unsplit(query), window.readings)
        elif not self._read_one_day(query, expected_rows, window):
            return Window({}, window.strays, doubted=days)
        self._sizer.learn({day: len(reading.rows) for day, reading in window.readings.items()})
        window.doubted = [day for day, reading in window.readings.items() if self._is_doubtful(day, reading)]
        for day in window.doubted:
            del window.readings[day]
        return window

    def _read_one_day(self, query: Query, expected_rows: int, window: Window) -> bool:
        """Returns False if the day was read in parts that don't fit together, and deserves another try."""
        day, totals = query.first_day, self._judge.totals
        is_first_reading = self._times_doubted[day] == 0
        splits_before = self._splitter.splits
        try:
            window.strays = self._places.hold(self._splitter.records(query, expected_rows), window.readings)
        except PartsDisagreeError:
            if is_first_reading:
                return False
            raise
        if self._splitter.splits == splits_before:
            return True
        # An app that appeared meanwhile is in neither the parts nor the old total.
        total_before = totals.of(day)
        totals.ask([day])
        if day in totals.failures:
            raise totals.failures[day]
        return totals.of(day) == total_before or not is_first_reading

    def _is_doubtful(self, day: date, reading: Reading) -> bool:
        stored, judge = self._stored[day], self._judge
        times_read = self._times_doubted[day] + 1
        if not reading.rows:
            if stored.status is Status.EXPIRED:
                return False
            was_stored = stored.may_hold_rows or (stored.has_old_ids and stored.is_open)
            has_only_counts = bool(judge.totals.of(day)) and not judge.report.has_earnings
            has_lost_its_total = stored.places > 0 and not judge.totals.of(day)
            if times_read == 1 and (was_stored or has_only_counts or has_lost_its_total):
                return True
        shortfall = judge.totals.earnings(day) - reading.earnings
        if abs(shortfall) <= len(reading.rows):
            return False
        is_known = shortfall in self._shortfalls_seen[day] or (not stored.is_open and shortfall == stored.shortfall)
        self._shortfalls_seen[day].add(shortfall)
        # A second reading that is wrong in a new way may be the false one, unless the figures are still moving.
        most_readings = 2 if judge.period.is_young(day) else 3
        return not is_known and times_read < most_readings

    def _with_new_totals(self, doubted: list[date]) -> list[date]:
        """Asks for the totals of doubted days again, in one request. Returns the days for which that succeeded."""
        self._times_doubted.update(doubted)
        totals = self._judge.totals
        totals.ask(doubted)
        return [day for day in doubted if day not in totals.failures]

    def _known_rows(self, day: date) -> int | None:
        stored, judge = self._stored[day], self._judge
        if judge.report.totals and not judge.totals.of(day):
            return 0
        if stored.status is Status.EXPIRED:
            return 0
        was_still_arriving = self._last_sync is not None and self._last_sync - day <= DAY
        if was_still_arriving or not stored.may_hold_rows:
            return None
        return stored.places
