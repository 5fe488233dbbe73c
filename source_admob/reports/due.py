"""Chooses the days that a sync reads in detail. The others are confirmed by their totals alone."""

from collections.abc import Mapping
from datetime import date

from source_admob.reports.ledger import Day, Status
from source_admob.reports.verdicts import Judge

WEEK = 7


def due_days(stored: Mapping[date, Day], judge: Judge, last_sync: date | None, small_lookback_rows: int) -> set[date]:
    """A change that moves any total arrives in this sync. One that moves none, such as a rename, within a week."""
    period = judge.period
    due = {day for day, entry in stored.items() if _may_have_changed(day, entry, judge)}
    lookback = [day for day in stored if day >= period.lookback_first and day not in due]
    is_small = sum(stored[day].places for day in lookback) < small_lookback_rows
    if is_small or not judge.report.totals or not last_sync:
        return due | set(lookback)
    return due | {day for day in lookback if _weeks_old(day, period.today) > _weeks_old(day, last_sync)}


def _may_have_changed(day: date, stored: Day, judge: Judge) -> bool:
    if judge.period.is_young(day) or not judge.has_same_totals(day, stored) or stored.rereads > 0:
        return True
    if stored.status is Status.EXPIRED:
        return bool(judge.totals.of(day))  # While it has a total, its rows may only have been withheld.
    # An excess that was accepted once may no longer be, if the setting has changed or the day has settled.
    return stored.status is Status.DIFFERS and not judge.accepts_excess(day, stored.difference)


def _weeks_old(day: date, on: date) -> int:
    return (on - day).days // WEEK
