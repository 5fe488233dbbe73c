"""Finds the days on which a figure fell far under its norm, and whose fall it is: one app's, or a wider one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Protocol

from admob_pipeline.answers.studio import AccountDay, Levels, Shared, Studio
from admob_pipeline.common.periods import DAY
from admob_pipeline.marts.days import MOST_DAYS_APART
from admob_pipeline.marts.norms import Norm

DEFAULT_DROP_PERCENT = 30
LEAST_LOSS = 0.03  # of its account's revenue, for an app's drop
# A whole studio swings less than an app. At a threshold of 30%, a shared fall alerts at 20%, and lasts while it is 15%.
SHARED_ALERTS, SHARED_LASTS = 2 / 3, 1 / 2
STANDING_DAYS = 3  # How long an alert stands after the last day that raised it.
LONGEST_BREAK = 7  # A fall that returns within this many days is still the same news.


class Measure(Protocol):
    """A figure that can fall, such as revenue or the match rate. Each `row` is an account's or one of its apps'."""

    @property
    def threshold(self) -> float:
        """The share that the figure must lose."""

    def level(self, figures: AccountDay, row: Norm) -> float | None:
        """The figure as a share of its norm. None if it can't be judged."""

    def has_fallen(self, figures: AccountDay, row: Norm, beside: float) -> bool:
        """Whether it is past the threshold, when the rest of the studio has the level `beside`."""


@dataclass(frozen=True)
class Revenue:
    threshold: float = DEFAULT_DROP_PERCENT / 100

    def level(self, figures: AccountDay, row: Norm) -> float | None:
        if not row.is_reliable or row.usual_earnings_micros <= 0:
            return None
        # While third parties' earnings may only be late, the AdMob Network's own must show the drop too.
        return max(row.estimated_earnings_micros / row.usual_earnings_micros, figures.network_levels.get(row.app_id, 0))

    def has_fallen(self, figures: AccountDay, row: Norm, beside: float) -> bool:
        level = self.level(figures, row)
        if level is None or beside <= 0:
            return False
        highest = max(level, row.most_micros / row.usual_earnings_micros)
        own_loss = 1 - highest / beside
        is_large = own_loss * row.usual_earnings_micros >= LEAST_LOSS * figures.account.usual_earnings_micros
        return own_loss >= self.threshold and (is_large or row.app_id is None)


@dataclass(frozen=True)
class Verdict:
    """What one day shows of one measure."""

    shared: Shared
    fallen: dict[tuple[str, str | None], Norm]  # What fell by itself, by account and app. None is the account.


@dataclass(frozen=True)
class Fall:
    """The days on which one thing was down. It is one piece of news, however long it lasts."""

    publisher_id: str | None  # None for a shared fall.
    app_id: str | None
    days: list[date]
    rows: list[Norm]  # The app's or the account's on those days. For a shared fall, every account's.

    @property
    def key(self) -> str:
        return "/".join(part for part in (self.publisher_id, self.app_id, str(self.days[0])) if part)

    @property
    def across(self) -> str:
        """Where a fall is that is no one app's."""
        first, *others = sorted({row.publisher_id for row in self.rows})
        return f"across {len(others) + 1} accounts" if others else f"across {first}"


class Falls:
    """The falls of one measure in a studio. A day is judged only when it is asked for."""

    def __init__(self, studio: Studio, measure: Measure) -> None:
        self._studio, self._measure = studio, measure
        self._verdicts: dict[date, Verdict] = {}

    def on(self, day: date) -> Verdict:
        if day not in self._verdicts:
            self._verdicts[day] = self._judge(day)
        return self._verdicts[day]

    def standing(self) -> Iterator[Fall]:
        """Those that went on into the last days: first apps', then accounts', and then the shared one."""
        subjects = {
            (publisher_id, app_id)
            for publisher_id, last_day in self._studio.last_days.items()
            for ago in range(STANDING_DAYS)
            for account, app_id in self.on(last_day - timedelta(ago)).fallen
            if account == publisher_id
        }
        for publisher_id, app_id in sorted(subjects, key=lambda each: (each[1] is None, each[0], each[1])):
            yield self._own_fall(publisher_id, app_id)
        if self._studio.accounts and (shared := self._shared_fall()):
            yield shared

    def _own_fall(self, publisher_id: str, app_id: str | None) -> Fall:
        def level(day: date) -> float | None:
            figures = self._studio.accounts[publisher_id].get(day)
            if figures is None or (row := figures.row_of(app_id)) is None:
                return None
            return self._measure.level(figures, row)

        subject, last_day = (publisher_id, app_id), self._studio.last_days[publisher_id]
        days = days_down(last_day, lambda day: subject in self.on(day).fallen, level, self._measure.threshold)
        return Fall(publisher_id, app_id, days, [self.on(day).fallen[subject] for day in days])

    def _shared_fall(self) -> Fall | None:
        def level(day: date) -> float | None:
            return self.on(day).shared.studio if self._studio.on(day) else None

        def is_down(day: date, part: float = SHARED_LASTS) -> bool:
            return self.on(day).shared.studio <= 1 - part * self._measure.threshold

        days = days_down(max(self._studio.last_days.values()), is_down, level, self._measure.threshold)
        if not any(is_down(day, SHARED_ALERTS) for day in days):
            return None
        rows = [
            figures.account
            for day in days
            for figures in self._studio.on(day).values()
            if self._measure.level(figures, figures.account) is not None
        ]
        return Fall(None, None, days, rows) if rows else None

    def _judge(self, day: date) -> Verdict:
        accounts, measure, shared = self._studio.on(day), self._measure, self._shared(day)
        fallen: dict[tuple[str, str | None], Norm] = {}
        for publisher_id, figures in accounts.items():
            beside = shared.beside(publisher_id, app_id=None)
            apps = [
                row
                for app_id, row in figures.apps.items()
                if measure.has_fallen(figures, row, shared.beside(publisher_id, app_id))
            ]
            # An account that fell only because one of its apps did is no further news.
            is_wide = not apps or shared.within(publisher_id) <= (1 - SHARED_LASTS * measure.threshold) * beside
            whole = [figures.account] if is_wide and measure.has_fallen(figures, figures.account, beside) else []
            fallen |= {(publisher_id, row.app_id): row for row in (*apps, *whole)}
        return Verdict(shared, fallen)

    def _shared(self, day: date) -> Shared:
        accounts = self._studio.on(day)
        shared = self._shared_by(accounts)
        is_awaited = any(DAY <= day - last <= MOST_DAYS_APART for last in self._studio.last_days.values())
        if not (accounts and is_awaited):
            return shared
        # Accounts in later time zones haven't finished this day. They are taken to move as the others have.
        day_before = {
            account: figures for account, figures in self._studio.on(day - DAY).items() if account in accounts
        }
        move = shared.studio - self._shared_by(day_before).studio
        return replace(shared, studio=max(0, min(1, self.on(day - DAY).shared.studio + move)))

    def _shared_by(self, accounts: dict[str, AccountDay]) -> Shared:
        levels = {}
        for publisher_id, figures in accounts.items():
            if (whole := self._measure.level(figures, figures.account)) is not None:
                of_apps = (self._measure.level(figures, row) for row in figures.apps.values())
                levels[publisher_id] = Levels(whole, [level for level in of_apps if level is not None])
        return Shared.of(levels).only_falls()


def days_down(
    last_day: date, is_down: Callable[[date], bool], level: Callable[[date], float | None], threshold: float
) -> list[date]:
    """The days of a fall that went on into the last days, oldest first. Empty if there is none.

    Losing a whole `threshold` from one day to the next is always news, so an outage in January begins a new fall.
    """
    days: list[date] = []
    day, earliest = last_day, last_day - timedelta(STANDING_DAYS - 1)
    while day >= earliest:
        if is_down(day):
            days.insert(0, day)
            before, now = level(day - DAY), level(day)
            if before is not None and now is not None and before - now >= threshold:
                break
            earliest = day - timedelta(LONGEST_BREAK)
        day -= DAY
    return days


def describe_days(days: list[date]) -> str:
    return f"on {days[0]:%A} {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"
