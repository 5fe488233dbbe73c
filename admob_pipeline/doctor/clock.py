"""Checks this machine's clock against Google's."""

from datetime import timedelta

from admob_pipeline.doctor.findings import Finding, Verdict, counted

HARMLESS_ERROR = timedelta(minutes=5)
FATAL_ERROR = timedelta(days=1)  # From here on, a sync has the wrong date at every hour.


def check_clock(ahead_by: timedelta | None) -> Finding:
    if ahead_by is None:
        return Finding("clock", Verdict.UNKNOWN, "No reply from Google had a time to compare the clock with.")
    figures = {"seconds_ahead": round(ahead_by.total_seconds())}
    if abs(ahead_by) < HARMLESS_ERROR:
        return Finding("clock", Verdict.OK, "The clock agrees with Google's.", figures)
    minutes = counted(round(abs(ahead_by) / timedelta(minutes=1)), "minute")
    direction = "ahead of" if ahead_by > timedelta() else "behind"
    text = f"The clock is {minutes} {direction} Google's. Set it: a sync takes today's date from it."
    return Finding("clock", Verdict.NOTE if abs(ahead_by) < FATAL_ERROR else Verdict.PROBLEM, text, figures)
