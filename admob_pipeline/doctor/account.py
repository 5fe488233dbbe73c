"""Runs the checks of one account, in the order of their importance, since requests are limited."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from statistics import median

from admob_pipeline.doctor import history, streams, sums
from admob_pipeline.doctor.findings import Finding, Verdict, counted
from admob_pipeline.doctor.reader import AccountReader, StoppedError
from source_admob.config import METRICS
from source_admob.errors import AdmobError
from source_admob.probe import Query


def check_account(reader: AccountReader) -> list[Finding]:
    survey = streams.survey_streams(reader)
    access = list(streams.describe_access(reader, survey))
    if not survey.readings:
        return access
    assumptions = _check_assumptions(reader, survey)
    return [
        *access,
        *streams.estimate_first_sync(reader, survey),
        *assumptions,
        *reader.shapes.findings(),
        _judge_speed(reader),
    ]


def _check_assumptions(reader: AccountReader, survey: streams.Survey) -> list[Finding]:
    """Each check is a generator, so it makes its requests only when its turn comes."""
    checks = {
        f"whether {stream} adds up": sums.check_report(reader, stream, reading)
        for stream, reading in survey.readings.items()
        if reading.query.report.has_earnings and stream not in streams.custom_names(reader)
    }
    checks["yesterday's rows"] = sums.check_yesterday(reader)
    for name in sums.OPTIONAL_DIMENSIONS:
        checks[f"earnings by {name}"] = sums.check_optional_dimension(reader, name, survey.day)
    checks["AD_LOAD_LATENCY"] = _check_load_time(reader, survey.day)
    checks["how far back reports go"] = history.check_history(reader)
    checks["future days"] = history.check_future_days(reader)
    checks["very old days"] = history.check_very_old_days(reader)

    findings: list[Finding] = []
    for number, (subject, check) in enumerate(checks.items()):
        try:
            findings += check  # What a check found before it failed is kept.
        except AdmobError as error:
            findings.append(Finding("not_checked", Verdict.UNKNOWN, f"Not checked: {subject}.", quote=str(error)))
        except StoppedError as error:
            text = f"{error} Not checked: {'; '.join(list(checks)[number:])}."
            return [*findings, Finding("not_checked", Verdict.UNKNOWN, text)]
    return findings


def _check_load_time(reader: AccountReader, day: date) -> Iterator[Finding]:
    """No built-in report has this metric, so it needs a request of its own."""
    report = replace(reader.reports["mediation_reports"], metrics=(METRICS["AD_LOAD_LATENCY"],)).by(["AD_SOURCE"])
    reader.ask(Query(report, day, day))
    yield reader.shapes.load_time_unit()


def _judge_speed(reader: AccountReader) -> Finding:
    usual, slowest = round(median(reader.seconds), 1), round(max(reader.seconds), 1)
    figures = {"requests": reader.requests, "median_seconds": usual, "slowest_seconds": slowest}
    text = f"Of {counted(reader.requests, 'report request')}, the median took {usual} s and the slowest {slowest} s."
    if slowest > reader.config["request_timeout_seconds"]:
        return Finding("speed", Verdict.NOTE, f"{text} Raise request_timeout_seconds to spare syncs a retry.", figures)
    return Finding("speed", Verdict.OK, text, figures)
