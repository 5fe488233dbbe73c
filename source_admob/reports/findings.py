"""Gathers what was wrong with an account's days, and words it as warnings and failures."""

import math
from collections import defaultdict
from collections.abc import Mapping
from datetime import date

from source_admob.codes import Code
from source_admob.errors import AdmobError, ConfigError, IgnoredError
from source_admob.reports.advice import ACCEPT_ANYTHING, START_AFRESH
from source_admob.reports.ledger import Day, Status
from source_admob.reports.places import Reading
from source_admob.reports.report import EARNINGS
from source_admob.reports.shortfall import Shortfall
from source_admob.reports.verdicts import Judge, Verdict
from source_admob.summary import AccountSummary

MOST_EMPTIED_DAYS = 7  # More stored days than this coming back empty are likelier a fault than a withdrawal.


class Findings:
    def __init__(self, stored: Mapping[date, Day], judge: Judge, summary: AccountSummary) -> None:
        self._stored = stored
        self._judge = judge
        self._summary = summary
        self._days: dict[Verdict, list[date]] = defaultdict(list)
        self._excesses: dict[date, Shortfall] = {}  # Of the days whose rows may be doubled.

    def note(self, day: date, verdict: Verdict, reading: Reading) -> None:
        self._days[verdict].append(day)
        if verdict is Verdict.TOO_MUCH:
            self._excesses[day] = self._judge.shortfall(day, reading)

    @property
    def days_to_remove(self) -> list[date]:
        """The emptied days, unless they are so many that a fault is likelier."""
        emptied = self._days[Verdict.EMPTIED]
        return emptied if len(emptied) <= MOST_EMPTIED_DAYS or self._judge.accepts_anything else []

    def fail_requests(self, failures: Mapping[date, AdmobError], *, has_had_rows: bool) -> None:
        """A refusal that the manifest ignores means an empty report, unless the account has had rows in it."""
        for day, error in failures.items():
            if not isinstance(error, IgnoredError):
                self._summary.fail(error, [day])
            elif has_had_rows:
                cause = f"{error} But this account has had rows in it, which were kept."
                self._summary.fail(ConfigError(cause, error.code), [day])
            else:
                self._summary.warn(error.code, f"{error} The report is taken as empty.")

    def warn_or_fail(self, days: Mapping[date, Day], currency_code: str) -> None:
        """No day is left unsent in silence. `days` is how the period stands after this sync."""
        self._say_emptied()
        self._say_missing()
        self._say_expired()
        self._say_too_much()
        if unchecked := self._days[Verdict.NO_TOTAL]:
            cause = "AdMob has rows but no total for these days, when asked again too. They were sent as they are."
            self._summary.warn(Code.NO_TOTAL, cause, unchecked)
        remainders = {
            day: each.remainder for day, each in days.items() if each.status is Status.DIFFERS and each.remainder
        }
        over_half = [
            day for day, micros in remainders.items() if 2 * abs(micros) > abs(self._judge.totals.earnings(day))
        ]
        self._summary.note_remainders(currency_code, remainders, over_half)

    def _say_emptied(self) -> None:
        emptied = self._days[Verdict.EMPTIED]
        if self.days_to_remove:
            self._summary.warn(
                Code.DAYS_WITHDRAWN,
                "AdMob no longer has rows or totals for these days, so their rows were removed.",
                emptied,
            )
        elif emptied:
            cause = (
                f"AdMob has nothing for {len(emptied)} stored days, {min(emptied)} to {max(emptied)}. None was "
                f"removed. If they are really gone, {ACCEPT_ANYTHING}."
            )
            self._summary.fail(ConfigError(cause, Code.DAYS_WITHDRAWN))

    def _say_missing(self) -> None:
        cause = "AdMob has totals but no rows for these days, when asked again too. Nothing was sent for them."
        for day in self._days[Verdict.MISSING]:
            if self._stored[day].has_old_ids and self._judge.report.has_earnings:
                advice = f"The table may hold rows under their old ids. If the next syncs fail too, {START_AFRESH}"
                self._summary.fail(ConfigError(f"{cause} {advice}", Code.ROWS_MISSING), [day])
            elif self._judge.period.is_young(day):  # Then the report has no earnings, so no money is missing.
                self._summary.warn(Code.ROWS_MISSING, f"{cause} The next sync reads them again.", [day])
            else:
                advice = f"If the next syncs fail too, {ACCEPT_ANYTHING}, which gives up any stored rows of these days."
                self._summary.fail(ConfigError(f"{cause} {advice}", Code.ROWS_MISSING), [day])

    def _say_expired(self) -> None:
        """An expired day needs a word only if it has a total that what is stored may not add up to."""
        judge, cause = self._judge, "AdMob has totals but no longer any rows for these days."
        for day in self._days[Verdict.EXPIRED]:
            stored = self._stored[day]
            if not judge.totals.of(day):
                continue
            if judge.ledger.was_wiped and not stored.places and judge.report.has_earnings:
                advice = (
                    "They were left out, since after a wiped state the table may still have their rows. If it hasn't, "
                    "as after a Clear, a refresh that removes records brings their totals as remainders."
                )
                self._summary.warn(Code.DAYS_EXPIRED, f"{cause} {advice}", [day])
            elif not judge.has_same_totals(day, stored):
                outcome = "What is stored for them stays, and may not add up to those totals."
                self._summary.warn(Code.DAYS_EXPIRED, f"{cause} {outcome}", [day])

    def _say_too_much(self) -> None:
        if not self._excesses:
            return
        day, worst = max(self._excesses.items(), key=lambda item: item[1].excess_percent)
        percent = math.ceil(worst.excess_percent * 100) / 100
        cause = (
            f"AdMob's rows for {day} add up to {worst.sums[EARNINGS]:,} micros, but its own total is "
            f"{self._judge.totals.earnings(day):,}, when asked again too. Rows may be doubled, so nothing was sent "
            f"for these days. If the next sync fails too, set max_total_difference_percent to {percent:g} to send them."
        )
        self._summary.fail(ConfigError(cause, Code.ROWS_OVER_TOTAL), self._excesses)
