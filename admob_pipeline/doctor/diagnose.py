"""Checks every login and account of a config, and scrubs what the findings quote."""

import logging
import platform
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from multiprocessing.pool import ThreadPool
from pathlib import Path

from admob_pipeline.common.config import load_config
from admob_pipeline.common.version import VERSION
from admob_pipeline.doctor.account import check_account
from admob_pipeline.doctor.clock import check_clock
from admob_pipeline.doctor.findings import Diagnosis, Finding, Verdict
from admob_pipeline.doctor.logins import check_login
from admob_pipeline.doctor.privacy import Scrubber
from admob_pipeline.doctor.reader import AccountReader
from source_admob.errors import AdmobError
from source_admob.probe import Account, Probe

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
