"""Checks how far back AdMob's totals and rows go, and what it answers for days outside them."""

from collections.abc import Iterator
from datetime import date, timedelta

from admob_pipeline.doctor.findings import Finding, Verdict, counted
from admob_pipeline.doctor.reader import AccountReader
from admob_pipeline.doctor.sums import earnings_only
from source_admob.config import KEPT_DAYS
from source_admob.probe import TRANSIENT, AdmobError, Query

DAYS_A_REQUEST = 365
PRECISION_DAYS = 30  # Of the search for the oldest day with rows. Each halving costs a request.


def check_history(reader: AccountReader) -> Iterator[Finding]:
    days: list[date] = []
    for age in range(0, KEPT_DAYS, DAYS_A_REQUEST):
        last = reader.today - timedelta(age + 1)
        first = last - timedelta(DAYS_A_REQUEST - 1)
        try:
            days = _days_with_revenue(reader, first, last) + days
        except AdmobError as error:
            if error.failure_type == TRANSIENT:
                raise
            yield _judge_refusal(reader, first, error)
            break
    if not days:
        yield Finding("totals_history", Verdict.UNKNOWN, "The account has no revenue on any past day.")
        return
    reader.oldest_revenue = days[0]
    age = (reader.today - days[0]).days
    yield Finding("totals_history", Verdict.OK, f"Totals go back {counted(age, 'day')}.", {"days": age})
    yield _find_oldest_rows(reader, days)


def check_future_days(reader: AccountReader) -> Iterator[Finding]:
    days = (reader.today + timedelta(2), reader.today + timedelta(8))
    yield _try_days(reader, "future_days", "days in the future", *days)


def check_very_old_days(reader: AccountReader) -> Iterator[Finding]:
    last = reader.today - timedelta(KEPT_DAYS + 30)
    yield _try_days(reader, "very_old_days", "days over seven years old", last - timedelta(30), last)


def _days_with_revenue(reader: AccountReader, first: date, last: date) -> list[date]:
    totals = earnings_only(reader.reports["mediation_reports"]).by([])
    return reader.ask(Query(totals, first, last)).days_with_revenue()


def _judge_refusal(reader: AccountReader, refused_day: date, error: AdmobError) -> Finding:
    """It is a problem if the first day that the config asks for is refused too."""
    age = (reader.today - refused_day).days
    text, figures = f"AdMob refuses totals that go back {age:,} days.", {"days": age}
    start, _ = reader.first_sync_period
    try:
        _days_with_revenue(reader, start, start)
    except AdmobError:
        text += " It refuses the first day of a sync too, so choose a later start_date."
        return Finding("refused_history", Verdict.PROBLEM, text, figures, str(error))
    return Finding("refused_history", Verdict.NOTE, text, figures, str(error))


def _find_oldest_rows(reader: AccountReader, days: list[date]) -> Finding:
    """Searches the days that have a total, taking it that old rows expire before newer ones."""
    report = earnings_only(reader.reports["mediation_reports"])

    def has_rows(index: int) -> bool:
        return bool(reader.ask(Query(report, days[index], days[index])).rows)

    if has_rows(0):
        age = (reader.today - days[0]).days
        return Finding("rows_history", Verdict.OK, "Rows go back as far as totals.", {"days": age})
    without_rows, with_rows = 0, len(days)
    while with_rows - without_rows > PRECISION_DAYS:
        middle = (without_rows + with_rows) // 2
        if has_rows(middle):
            with_rows = middle
        else:
            without_rows = middle
    most = (reader.today - days[without_rows]).days
    least = (reader.today - days[with_rows]).days if with_rows < len(days) else 0
    text = f"Rows go back between {least:,} and {most:,} days. A sync sends each older total as a remainder row."
    return Finding("rows_history", Verdict.NOTE, text, {"days": least, "most_days": most})


def _try_days(reader: AccountReader, check: str, subject: str, first: date, last: date) -> Finding:
    """A sync never asks for such days, so a refusal does no harm."""
    try:
        has_revenue = _days_with_revenue(reader, first, last)
    except AdmobError as error:
        if error.failure_type == TRANSIENT:
            raise
        return Finding(check, Verdict.OK, f"AdMob refuses {subject}.", {"answer": "refused"}, str(error))
    if has_revenue:
        text = f"AdMob has revenue for {subject}, which a sync doesn't read. Please report this."
        return Finding(check, Verdict.NOTE, text, {"answer": "rows"})
    return Finding(check, Verdict.OK, f"AdMob answers {subject} with an empty report.", {"answer": "empty"})
