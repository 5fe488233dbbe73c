"""Reads days in detail, and reads a doubtful day again, with its total, before it is believed."""

from collections import Counter, defaultdict, deque
from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from source_admob.errors import AdmobError, TooLargeError
from source_admob.reports.calendar import DAY
from source_admob.reports.early import EarlyRequests
from source_admob.reports.job import Job
from source_admob.reports.ledger import Day, Status
from source_admob.reports.memory import MemoryShare
from source_admob.reports.places import Places, Reading
from source_admob.reports.report import Query
from source_admob.reports.splitting import DaySplitter, PartsDisagreeError
from source_admob.reports.verdicts import Judge
from source_admob.reports.windows import DayQueue, Plan, WindowSizer


@dataclass
class Window:
    """What one request, or one split day, brought."""

    readings: dict[date, Reading]
    misdated: list[bytes] = field(default_factory=list)  # Rows whose date is none of the days asked for.
    doubted: list[date] = field(default_factory=list)


class DetailReader:
    def __init__(
        self, job: Job, stored: Mapping[date, Day], last_sync: date | None, judge: Judge, places: Places
    ) -> None:
        self.failures: dict[date, AdmobError] = {}
        self._job = job
        self._stored = stored
        self._last_sync = last_sync
        self._judge = judge
        self._places = places
        self._memory = MemoryShare(job.memory)
        self._requests = EarlyRequests(job.fetch, job.pace, self._memory)
        self._splitter = DaySplitter(job.fetch, self._requests, job.row_cap)
        self._sizer = WindowSizer(self._known_rows, [day.places for day in stored.values() if day.places], job.row_cap)
        self._times_doubted: Counter[date] = Counter()
        self._shortfalls_seen: dict[date, set[int]] = defaultdict(set)

    def read(self, days: Iterable[date]) -> Generator[Window, None, None]:
        """Each window keeps its memory until the next is asked for. Days that fail are added to `failures`."""
        queue = DayQueue(days, self._job.slices.step_days)
        plans: deque[Plan] = deque()
        try:
            while queue.next_run():
                self._plan_ahead(queue, plans)
                plan = plans.popleft()
                with self._memory.expect(min(1, plan.rows / self._sizer.aim)):
                    try:
                        window = self._read_window(plan.days, plan.rows)
                    except (TooLargeError, AdmobError) as error:
                        self._note_failure(queue, plan.days, error)
                        plans.clear()  # The queue now chooses other windows.
                        self._requests.drop_all()
                        continue
                    queue.succeeded(plan.days)
                    yield window
                    window.readings.clear()  # Its caller may still hold the window, but no longer needs its rows.
                queue.put_back(self._with_new_totals(window.doubted))
        finally:
            self._requests.drop_all()

    def _plan_ahead(self, queue: DayQueue, plans: deque[Plan]) -> None:
        """Adds the next windows, at least one, and sends their requests."""
        while not plans or (queue.is_going_well and self._requests.has_room and self._can_plan_past(plans[-1])):
            run = queue.next_run(planned={day for plan in plans for day in plan.days})
            if not run:
                return
            plans.append(plan := self._sizer.cut(run))
            if query := self._splitter.in_one_request(self._query(plan.days), plan.rows):
                self._requests.send(query)

    def _can_plan_past(self, plan: Plan) -> bool:
        """A day that is read in parts needs the room for those."""
        return not plan.is_trial and plan.rows < self._job.row_cap

    def _note_failure(self, queue: DayQueue, days: list[date], error: TooLargeError | AdmobError) -> None:
        if isinstance(error, TooLargeError):
            queue.too_large(days)
            self._sizer.too_large()
        else:
            queue.failed(days, error)
            self.failures |= queue.failures

    def _query(self, days: list[date]) -> Query:
        return Query(self._judge.report, min(days), max(days), can_shrink=len(days) > 1)

    def _read_window(self, days: list[date], expected_rows: int) -> Window:
        query = self._query(days)
        window = Window({day: Reading(old_ids=[] if self._stored[day].has_old_ids else None) for day in query.days})
        if len(days) > 1:
            window.misdated = self._places.hold(self._splitter.unsplit(query), window.readings)
        elif not self._read_one_day(query, expected_rows, window):
            return Window({}, window.misdated, doubted=days)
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
            window.misdated = self._places.hold(self._splitter.records(query, expected_rows), window.readings)
        except PartsDisagreeError:
            if is_first_reading:
                return False
            raise
        if self._splitter.splits == splits_before:
            return True
        # The total is asked for again, since an app that appeared meanwhile is in neither the parts nor the old one.
        total_before = totals.of(day)
        totals.ask([day])
        if day in totals.failures:
            raise totals.failures[day]
        return totals.of(day) == total_before or not is_first_reading

    def _is_doubtful(self, day: date, reading: Reading) -> bool:
        stored, times_read = self._stored[day], self._times_doubted[day] + 1
        is_as_it_was = stored.status is Status.EXPIRED and self._judge.has_same_totals(day, stored)
        if not reading.rows and is_as_it_was and self._judge.has_expired(day, stored):
            return False
        if not reading.rows and times_read == 1 and self._should_have_rows(day):
            return True
        # A second reading that is wrong in a new way may be the false one, unless the figures are still moving.
        most_readings = 2 if self._judge.period.is_young(day) else 3
        return self._differs_in_a_new_way(day, reading) and times_read < most_readings

    def _should_have_rows(self, day: date) -> bool:
        """Whether something other than the day's earnings speaks against an empty reading."""
        stored, has_total = self._stored[day], bool(self._judge.totals.of(day))
        if stored.may_hold_rows or (stored.has_old_ids and stored.is_open):
            return True
        if has_total:
            return not self._job.report.has_earnings
        return stored.places > 0  # A remainder, whose total has vanished.

    def _differs_in_a_new_way(self, day: date, reading: Reading) -> bool:
        stored, shortfall = self._stored[day], self._judge.shortfall(day, reading)
        if shortfall.is_rounding:
            return False
        seen = self._shortfalls_seen[day]
        is_known = shortfall.micros in seen or (not stored.is_open and shortfall.micros == stored.shortfall)
        seen.add(shortfall.micros)
        return not is_known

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
