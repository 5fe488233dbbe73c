"""Runs the checks of a config's logins and accounts, the most important first, and scrubs what the findings quote."""

import logging
import platform
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime
from importlib.metadata import version
from multiprocessing.pool import ThreadPool
from pathlib import Path
from statistics import median

from admob_pipeline.common.config import load_config
from admob_pipeline.common.version import VERSION
from admob_pipeline.doctor import history, streams, sums
from admob_pipeline.doctor.findings import Diagnosis, Finding, Verdict, counted
from admob_pipeline.doctor.logins import check_clock, check_login
from admob_pipeline.doctor.privacy import Scrubber
from admob_pipeline.doctor.reader import AccountReader, StoppedError
from source_admob.config import METRICS
from source_admob.probe import Account, AdmobError, Probe, Query

ACCOUNTS_AT_ONCE = 4
MOST_REPORT_REQUESTS = 60  # For each account.
RETRIES = 1


def diagnose(config_path: Path) -> Diagnosis:
    scrubber = Scrubber()
    with _without_logging():
        try:
            findings = _check_config(config_path, scrubber)
        except Exception as error:  # noqa: BLE001
            findings = {"Logins": [_crash(error)]}
    # Only now have all of the accounts' names been seen.
    scrubbed = {subject: [_scrubbed(each, scrubber) for each in found] for subject, found in findings.items()}
    versions = {
        "admob": VERSION,
        "airbyte-cdk": version("airbyte-cdk"),
        "Python": platform.python_version(),
        "system": platform.system(),
    }
    return Diagnosis(versions, scrubbed)


def _check_config(path: Path, scrubber: Scrubber) -> dict[str, list[Finding]]:
    try:
        config = load_config(path) | {"retry_attempts": RETRIES}
        probe = Probe(config, MOST_REPORT_REQUESTS)
    except AdmobError as error:
        text = "The config can't be used. `admob sync` says the same with nothing hidden."
        return {"Config": [Finding("config", Verdict.PROBLEM, text, quote=str(error))]}
    for report in config["custom_reports"]:
        scrubber.hide_names([report["name"], *(value for each in report["filters"] for value in each["values"])])

    accounts = probe.find_accounts()
    now, googles_now = datetime.now(UTC), probe.googles_time()
    findings = {"This machine": [check_clock(now - googles_now if googles_now else None)]}
    subjects = {publisher_id: f"Account {number}" for number, publisher_id in enumerate(accounts, 1)}
    for number, login in enumerate(probe.logins, 1):
        findings[f"Login {number}"] = list(check_login(probe, login, config, subjects))

    def check(account: Account | AdmobError) -> list[Finding]:
        if isinstance(account, AdmobError):
            return [Finding("account", Verdict.PROBLEM, "This account can't be read.", quote=str(account))]
        try:
            return check_account(AccountReader(probe, account, config, scrubber, googles_now or now))
        except Exception as error:  # noqa: BLE001
            return [_crash(error)]

    # Unlike an executor's threads, this pool's don't keep the process alive after Ctrl-C.
    with ThreadPool(ACCOUNTS_AT_ONCE) as pool:
        findings.update(zip(subjects.values(), pool.map(check, accounts.values(), chunksize=1), strict=True))
    return findings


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
        *reader.replies.findings(),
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
    yield reader.replies.load_time_unit()


def _judge_speed(reader: AccountReader) -> Finding:
    usual, slowest = round(median(reader.seconds), 1), round(max(reader.seconds), 1)
    figures = {"requests": reader.requests, "median_seconds": usual, "slowest_seconds": slowest}
    text = f"Of {counted(reader.requests, 'report request')}, the median took {usual} s and the slowest {slowest} s."
    if slowest > reader.config["request_timeout_seconds"]:
        return Finding("speed", Verdict.NOTE, f"{text} Raise request_timeout_seconds to spare syncs a retry.", figures)
    return Finding("speed", Verdict.OK, text, figures)


def _scrubbed(finding: Finding, scrubber: Scrubber) -> Finding:
    return replace(finding, quote=scrubber.scrub(finding.quote)) if finding.quote else finding


def _crash(error: Exception) -> Finding:
    """In place of a traceback, which would show the error's text unscrubbed."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    text = f"The checks failed with {type(error).__name__} in {Path(place.filename).name}, line {place.lineno}."
    return Finding("crash", Verdict.PROBLEM, f"{text} Please report this.", quote=str(error))


@contextmanager
def _without_logging() -> Iterator[None]:
    """The connector's log names accounts, and quotes Google unscrubbed."""
    logging.disable()
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
