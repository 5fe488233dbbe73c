"""Reads a little of every stream, to learn which the account may read and how large its first sync will be."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from math import ceil

from admob_pipeline.doctor.findings import Finding, Verdict, counted
from admob_pipeline.doctor.reader import AccountReader, Reading, StoppedError
from admob_pipeline.doctor.replies import LIST_ITEMS
from admob_pipeline.doctor.sums import earnings_only
from source_admob.probe import YOUNG_DAYS, AdmobError, IgnoredError, Query

DAYS_SEARCHED = 90  # For a settled day with revenue.
CAMPAIGN_DAYS = 30  # Campaigns come and go, so one day would often have no rows.
# For the estimate, rounded from docs/performance.md.
ROWS_A_REQUEST = 50_000
ROWS_LOADED_A_SECOND = 40_000
SECONDS_FOR_THE_MARTS = 20
FEWEST_ROWS_TIMED = 5_000  # A smaller reply's time is mostly chance, which mustn't be multiplied up.


@dataclass
class Survey:
    day: date  # The latest settled day with revenue, if there is one.
    lists: list[str] = field(default_factory=list)  # Those that can be read.
    readings: dict[str, Reading] = field(default_factory=dict)  # Of each report, on that day.
    rows_a_day: dict[str, int] = field(default_factory=dict)
    failures: dict[str, AdmobError | StoppedError] = field(default_factory=dict)


def survey_streams(reader: AccountReader) -> Survey:
    survey = Survey(reader.today - timedelta(YOUNG_DAYS))
    for stream in LIST_ITEMS:
        try:
            reader.read_list(stream)
            survey.lists.append(stream)
        except (AdmobError, StoppedError) as error:
            survey.failures[stream] = error
    try:
        survey.day = _choose_day(reader)
    except (AdmobError, StoppedError) as error:
        survey.failures["the mediation report by date"] = error
    for stream, report in reader.reports.items():
        first_day = survey.day - timedelta(CAMPAIGN_DAYS - 1) if report.is_campaign else survey.day
        try:
            survey.readings[stream] = reader.ask(Query(report, first_day, survey.day))
            survey.rows_a_day[stream] = _rows_a_day(reader, survey.readings[stream])
        except (AdmobError, StoppedError) as error:
            survey.failures[stream] = error
    return survey


def describe_access(reader: AccountReader, survey: Survey) -> Iterator[Finding]:
    if survey.lists:
        yield Finding("lists", Verdict.OK, f"It can read {', '.join(survey.lists)}.", {"streams": survey.lists})
    if survey.rows_a_day:
        rows = {_public_name(reader, stream): count for stream, count in survey.rows_a_day.items()}
        sizes = ", ".join(f"{name} ({count:,})" for name, count in rows.items())
        yield Finding("reports", Verdict.OK, f"It can read these reports (rows a day): {sizes}.", rows)
    streams_by_cause = defaultdict(list)
    for stream, error in survey.failures.items():
        streams_by_cause[str(error), isinstance(error, IgnoredError)].append(_public_name(reader, stream))
    for (cause, is_ignored), streams in streams_by_cause.items():
        if is_ignored:
            verdict, text = Verdict.NOTE, f"AdMob refuses {', '.join(streams)}. A sync only warns of that."
        else:
            verdict, text = Verdict.PROBLEM, f"It can't read {', '.join(streams)}."
        yield Finding("refused", verdict, text, {"streams": streams}, cause)


def estimate_first_sync(reader: AccountReader, survey: Survey) -> Iterator[Finding]:
    """Takes every day to be like the one that was read."""
    if not set(reader.suggested_reports) <= survey.rows_a_day.keys():
        return
    first, last = reader.first_sync_period
    days = max(0, (last - max(first, reader.oldest_revenue or first)).days + 1)
    quickest = min(reader.seconds)
    rows, size = 0, 0
    requests: list[float] = []
    for stream in reader.suggested_reports:
        reading, stream_rows = survey.readings[stream], survey.rows_a_day[stream] * days
        # What a reply took beyond the quickest one is put down to its rows.
        seconds_a_row = (reading.seconds - quickest) / max(len(reading.rows), FEWEST_ROWS_TIMED)
        count = max(1, ceil(stream_rows / ROWS_A_REQUEST))
        requests += [quickest, *[quickest + seconds_a_row * stream_rows / count] * count]  # Its totals, and its rows.
        rows += stream_rows
        size += stream_rows * reading.bytes_per_record
    megabytes, minutes = ceil(size / 1e6), ceil(first_sync_seconds(requests, rows, reader.concurrency) / 60)
    text = (
        f"A first `admob sync` reads {counted(days, 'day')}: about {counted(rows, 'row')}, which are {megabytes:,} MB "
        f"as JSON, in roughly {counted(minutes, 'minute')}."
    )
    figures = {"days": days, "rows": rows, "megabytes": megabytes, "minutes": minutes}
    yield Finding("first_sync", Verdict.OK, text, figures)


def first_sync_seconds(requests: Sequence[float], rows: int, concurrency: int) -> float:
    """`requests` has the seconds that each takes. The first goes alone, and the rest wait together while rows load."""
    return max(requests) + max(sum(requests) / concurrency, rows / ROWS_LOADED_A_SECOND) + SECONDS_FOR_THE_MARTS


def custom_names(reader: AccountReader) -> list[str]:
    return [report["name"] for report in reader.config["custom_reports"]]


def _public_name(reader: AccountReader, stream: str) -> str:
    """A custom report's name is the user's own, and may name an app."""
    names = custom_names(reader)
    return f"custom report {names.index(stream) + 1}" if stream in names else stream


def _choose_day(reader: AccountReader) -> date:
    totals = earnings_only(reader.reports["mediation_reports"]).by([])
    last = reader.today - timedelta(YOUNG_DAYS)
    return max(reader.ask(Query(totals, last - timedelta(DAYS_SEARCHED - 1), last)).days_with_revenue(), default=last)


def _rows_a_day(reader: AccountReader, reading: Reading) -> int:
    """A reply that was cut is scaled up by the share of the day's earnings that it holds."""
    query, rows = reading.query, len(reading.rows)
    if query.report.is_campaign:
        return ceil(rows / CAMPAIGN_DAYS)
    if not (reading.is_cut and (earnings := reading.earnings_by_day().total())):
        return rows
    total = reader.ask_once(Query(earnings_only(query.report).by([]), query.first_day, query.last_day))
    return max(rows, round(rows * total.earnings_by_day().total() / earnings))
