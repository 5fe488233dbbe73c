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
    if last_sync:
        # Late rows replace a remainder at any age, for about ten readings in the day's life.
        due |= {
            day
            for day, entry in stored.items()
            if entry.remainder and _powers_of_two_old(day, period.today) > _powers_of_two_old(day, last_sync)
        }
    lookback = [day for day in stored if day >= period.lookback_first and day not in due]
    is_small = sum(stored[day].places for day in lookback) < small_lookback_rows
    if is_small or not judge.report.totals or not last_sync:
        return due | set(lookback)
    return due | {day for day in lookback if _weeks_old(day, period.today) > _weeks_old(day, last_sync)}


def _may_have_changed(day: date, stored: Day, judge: Judge) -> bool:
    if judge.period.is_young(day) or not judge.has_same_totals(day, stored) or stored.rereads > 0:
        return True
    if stored.status is Status.EXPIRED:
        # While this day or an earlier one has a total, AdMob may not have forgotten it after all.
        return bool(judge.totals.of(day)) or judge.totals.has_one_before(day)
    return stored.lacks_remainder


def _weeks_old(day: date, on: date) -> int:
    return (on - day).days // WEEK


def _powers_of_two_old(day: date, on: date) -> int:
    """How many of the ages 1, 2, 4, 8 and so on the day has reached."""
    return max(0, (on - day).days).bit_length()
