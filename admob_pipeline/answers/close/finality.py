"""Says why an account's month isn't final, and what to do about it."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from admob_pipeline.common.periods import Period, spans
from admob_pipeline.marts.days import Days


def why_not_final(month: Period, days: Days, can_be_final_at: datetime, now: datetime) -> str | None:
    """None if it is final. `days` are the account's."""
    not_final = {day for day in month.days() if day not in days or not days[day].is_final}
    if not not_final:
        return None
    moment = _in_words(can_be_final_at, days)
    if now < can_be_final_at:
        return f"it can be final from {moment}, when its last day is settled. Sync after that."
    # Days after the last sync are missing too, but the next sync brings them by itself.
    last_loaded = max(days, default=month.last)
    if missing := {day for day in not_final if day <= last_loaded and not (day in days and days[day].is_complete)}:
        return f"not loaded: {spans(missing)}. Sync with a start_date and an end_date that take in the month."
    return f"it can be final from {moment}, but no sync has checked {spans(not_final)} since. Sync those days."


def _in_words(moment: datetime, days: Days) -> str:
    in_utc = f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    zone = next((day.reporting_time_zone for day in days.values() if day.reporting_time_zone), None)
    return f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%d} in {zone} ({in_utc})" if zone else in_utc
