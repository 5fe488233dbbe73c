"""Cuts days into windows, one for each request, that stay under AdMob's row cap and get round days that fail.

The CDK can only halve a window after it fails, which downloads most rows twice, and can't split a single day.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from itertools import islice, pairwise
from typing import NamedTuple

from source_admob.errors import CONFIG, AdmobError, QuotaError, RequestFailedError
from source_admob.reports.calendar import DAY

FILL = 0.6  # The share of the row cap that a request aims for, which leaves room for a busier day.
GROWTH = 4  # Windows grow by this factor while little is known: one quiet or good day proves little.
WINDOWS_BEFORE_TRYING_LONGER = 8  # After a window was too large.
MOST_FAILURES_IN_A_ROW = 3


class DayQueue:
    """The days that are still to be asked for, oldest first.

    After a failure it goes on from the newest day, one day at first, so that old days never keep today's from arriving.
    If several fail in a row there, it does the same from the oldest. Only then does it give up the days in between.
    """

    def __init__(self, days: Iterable[date], longest: int) -> None:
        self.failures: dict[date, AdmobError] = {}
        self._days = sorted(days)
        self._longest = longest
        self._longest_that_fits = self._longest_since_failure = longest
        self._windows_that_fitted = 0
        self._turns = 0  # The first turn is to the newest day, and the second back to the oldest.
        self._failures_in_a_row = 0
        self._has_just_failed = False

    @property
    def is_going_well(self) -> bool:
        """After a failure, each window must succeed before the next is asked for, until windows are as long as ever."""
        return not self._has_just_failed and self._longest_since_failure == self._longest

    def next_run(self, planned: Collection[date] = ()) -> list[date]:
        """The next days that follow one another, as many as one request may have, apart from those planned already."""
        unplanned = (day for day in self._days if day not in planned)
        days = list(islice(unplanned, min(self._longest_that_fits, self._longest_since_failure)))
        for length, (day, following) in enumerate(pairwise(days), 1):
            if abs(following - day) != DAY:
                return days[:length]
        return days

    def succeeded(self, window: Sequence[date]) -> None:
        self._remove(window)
        self._has_just_failed = False
        self._failures_in_a_row = 0
        self._longest_since_failure = min(GROWTH * self._longest_since_failure, self._longest)
        self._windows_that_fitted += 1
        if self._windows_that_fitted % WINDOWS_BEFORE_TRYING_LONGER == 0:
            self._longest_that_fits = min(2 * self._longest_that_fits, self._longest)

    def put_back(self, days: Iterable[date]) -> None:
        self._days = sorted([*days, *self._days], reverse=self._turns == 1)

    def too_large(self, window: Sequence[date]) -> None:
        self._longest_that_fits = len(window) // 2
        self._has_just_failed = True
        self._windows_that_fitted = 0

    def failed(self, window: Sequence[date], error: AdmobError) -> None:
        may_be_about_some_days = isinstance(error, RequestFailedError) or error.failure_type == CONFIG
        if len(window) == 1 or not may_be_about_some_days:
            self._give_up(window, error)
            self._failures_in_a_row += 1
        self._longest_since_failure = 1
        self._has_just_failed = True
        is_stuck = self._failures_in_a_row == MOST_FAILURES_IN_A_ROW
        if isinstance(error, QuotaError) or (is_stuck and self._turns == 2):
            self._give_up(self._days, error)
        elif is_stuck or self._turns == 0:
            self._turn()

    def _turn(self) -> None:
        self._turns += 1
        self._failures_in_a_row = 0
        self._days.reverse()

    def _give_up(self, days: Sequence[date], error: AdmobError) -> None:
        self.failures |= dict.fromkeys(days, error)
        self._remove(days)

    def _remove(self, days: Sequence[date]) -> None:
        done = set(days)
        self._days = [day for day in self._days if day not in done]


class Plan(NamedTuple):
    """The days of one window, and about how many rows they have."""

    days: list[date]
    rows: int
    is_trial: bool  # It is short because little is known yet, and its reply will show how long the next can be.


class WindowSizer:
    """Guesses how many days fit in a reply.

    `known_rows` gives a day's rows as last read, 0 if AdMob's totals show no traffic, and otherwise None.
    """

    def __init__(self, known_rows: Callable[[date], int | None], stored_sizes: Sequence[int], row_cap: int) -> None:
        self.aim = max(1, int(FILL * row_cap))
        self._known_rows = known_rows
        self._rows_a_day = max(stored_sizes[-7:], default=self.aim)
        self._most_busy_days = max(1, GROWTH * len(stored_sizes))

    def cut(self, run: Sequence[date]) -> Plan:
        """As many of these days as fit, and at least one."""
        window: list[date] = []
        rows = busy_days = 0
        for day in run:
            size = self._known_rows(day)
            if size is None:
                size = self._rows_a_day
                busy_days += 1
            elif size > 0:
                busy_days += 1
            if window and (rows + size > self.aim or busy_days > self._most_busy_days):
                break
            window.append(day)
            rows += size
        return Plan(window, rows, is_trial=busy_days > self._most_busy_days)

    def too_large(self) -> None:
        self._most_busy_days = 1

    def learn(self, sizes: Mapping[date, int]) -> None:
        busy = [size for day, size in sizes.items() if size > 0 or self._known_rows(day) != 0]
        if busy:
            self._rows_a_day = max(busy)
            self._most_busy_days = max(self._most_busy_days, GROWTH * len(busy))
