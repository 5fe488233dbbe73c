"""Days, and runs of days."""

from collections.abc import Iterable
from datetime import date, timedelta

DAY = timedelta(days=1)
KEPT_DAYS = 2555  # AdMob keeps reports for seven years.
MOST_RUNS_NAMED = 8


def span(first_day: date, last_day: date) -> list[date]:
    """Both ends are included."""
    return [first_day + number * DAY for number in range((last_day - first_day).days + 1)]


def name_days(days: Iterable[date]) -> str:
    """Such as "2026-03-01 to 2026-03-04, 2026-03-09"."""
    runs: list[list[date]] = []
    for day in sorted(set(days)):
        if runs and day == runs[-1][-1] + DAY:
            runs[-1].append(day)
        else:
            runs.append([day])
    names = [str(run[0]) if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs[:MOST_RUNS_NAMED]]
    if more := sum(len(run) for run in runs[MOST_RUNS_NAMED:]):
        names.append(f"and {more:,} more up to {runs[-1][-1]}")
    return ", ".join(names)
