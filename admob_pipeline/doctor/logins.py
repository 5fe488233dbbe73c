"""Checks each login: its token, its scope and the accounts that it reads. The token's reply also checks the clock."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

from admob_pipeline.doctor.findings import Finding, Verdict, counted
from source_admob.probe import TRANSIENT, AdmobError, Login, Probe

SCOPE_PREFIX = "https://www.googleapis.com/auth/"
NEEDED_SCOPE = "admob.readonly"
ADMOB_SCOPES = (NEEDED_SCOPE, "admob.report", "admob.monetization")
SECONDS_A_DAY = 86_400
HARMLESS_CLOCK_SKEW = timedelta(minutes=5)
FATAL_CLOCK_SKEW = timedelta(days=1)  # From here on, a sync has the wrong date at every hour.


def check_login(
    probe: Probe, login: Login, config: Mapping[str, Any], subjects: Mapping[str, str]
) -> Iterator[Finding]:
    """`subjects` has what the output calls each account, by publisher id."""
    if login.error:
        # With publisher_ids, a sync needs only some login for each account. An account without one says so itself.
        verdict = Verdict.NOTE if config["publisher_ids"] else Verdict.PROBLEM
        yield Finding("token", verdict, "This login doesn't work.", quote=str(login.error))
        return
    listed = [subjects.get(publisher_id, "an account that isn't synced") for publisher_id in login.listed]
    yield Finding("token", Verdict.OK, f"The token works, and lists {', '.join(listed) or 'no account'}.")
    token = probe.token_reply(login)
    yield _check_scope(token.get("scope"))
    yield _check_lifetime(token.get("refresh_token_expires_in"))
    yield _check_second_account(probe, login, subjects)


def _check_scope(scope: object) -> Finding:
    if not isinstance(scope, str):
        return Finding("scope", Verdict.UNKNOWN, "Google didn't name the token's scope.")
    scopes = [name for name in ADMOB_SCOPES if SCOPE_PREFIX + name in scope.split()]
    if NEEDED_SCOPE in scopes:
        return Finding("scope", Verdict.OK, f"Its scope includes {NEEDED_SCOPE}.", {"scopes": scopes})
    return Finding("scope", Verdict.NOTE, f"Its scope lacks {NEEDED_SCOPE}, which most lists need.", {"scopes": scopes})


def _check_lifetime(seconds: object) -> Finding:
    if not isinstance(seconds, int):
        return Finding("lifetime", Verdict.OK, "Google gives it no expiry.", {"days": None})
    days = round(seconds / SECONDS_A_DAY)
    text = (
        f"It expires in {counted(days, 'day') if days else 'under a day'}, and syncs then stop. If the OAuth app is in "
        "Testing, publish it in Google Cloud, then log in again."
    )
    return Finding("lifetime", Verdict.NOTE, text, {"days": days})


def _check_second_account(probe: Probe, login: Login, subjects: Mapping[str, str]) -> Finding:
    """AdMob lists one account for a login. One other is tried, since a config can have hundreds."""
    unlisted = [publisher_id for publisher_id in subjects if publisher_id not in login.listed]
    if not unlisted:
        text = "To learn whether it can read a second account by id, name both accounts in publisher_ids."
        return Finding("second_account", Verdict.UNKNOWN, text)
    subject = subjects[unlisted[0]]
    try:
        probe.get_account(login, unlisted[0])
    except AdmobError as error:
        if error.failure_type == TRANSIENT:
            return Finding("second_account", Verdict.UNKNOWN, f"Asking for {subject} by id failed.", quote=str(error))
        text = f"It can't read {subject} by id. If its user belongs to that account too, please report this."
        return Finding("second_account", Verdict.OK, text, {"is_readable": False})
    return Finding("second_account", Verdict.OK, f"It can also read {subject} by id.", {"is_readable": True})


def check_clock(ahead_by: timedelta | None) -> Finding:
    if ahead_by is None:
        return Finding("clock", Verdict.UNKNOWN, "No reply from Google had a time to compare the clock with.")
    figures = {"seconds_ahead": round(ahead_by.total_seconds())}
    if abs(ahead_by) < HARMLESS_CLOCK_SKEW:
        return Finding("clock", Verdict.OK, "The clock agrees with Google's.", figures)
    minutes = counted(round(abs(ahead_by) / timedelta(minutes=1)), "minute")
    direction = "ahead of" if ahead_by > timedelta() else "behind"
    text = f"The clock is {minutes} {direction} Google's. Set it: a sync takes today's date from it."
    return Finding("clock", Verdict.NOTE if abs(ahead_by) < FATAL_CLOCK_SKEW else Verdict.PROBLEM, text, figures)
