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
from source_admob.reports.verdicts import Judge, Verdict
from source_admob.summary import AccountSummary

MOST_EMPTIED_DAYS = 7  # More stored days than this coming back empty are likelier a fault than a withdrawal.


class Findings:
    def __init__(self, stored: Mapping[date, Day], judge: Judge, summary: AccountSummary) -> None:
        self._stored = stored
        self._judge = judge
        self._summary = summary
        self._days: dict[Verdict, list[date]] = defaultdict(list)
        self._earnings: dict[date, int] = {}

    def note(self, day: date, verdict: Verdict, reading: Reading) -> None:
        self._days[verdict].append(day)
        self._earnings[day] = reading.earnings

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
        if excess := self._days[Verdict.EXCESS]:
            self._summary.warn(
                Code.NO_TOTAL, "AdMob's rows add up to more than its own total. They were sent as they are.", excess
            )
        short = {day: entry for day, entry in days.items() if entry.status is Status.DIFFERS and entry.remainder}
        self._summary.note_remainders(currency_code, {day: entry.remainder for day, entry in short.items()})
        alarming = [day for day, entry in short.items() if entry.raised_alarm and not self._stored[day].raised_alarm]
        if alarming and not self._judge.accepts_anything:
            cause = (
                "AdMob's rows hold under half of its own total for these settled days, when asked again too. They were "
                "sent with a remainder, so sums are right, but compare them with AdMob's console: the report may be "
                "broken. The next sync reads them again, and only warns."
            )
            self._summary.fail(ConfigError(cause, Code.REMAINDERS), alarming)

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
            if self._judge.period.is_young(day):
                self._summary.warn(Code.ROWS_MISSING, f"{cause} The next sync reads them again.", [day])
            elif self._stored[day].has_old_ids and self._judge.report.has_earnings:
                advice = f"The table may hold rows under their old ids. If the next syncs fail too, {START_AFRESH}"
                self._summary.fail(ConfigError(f"{cause} {advice}", Code.ROWS_MISSING), [day])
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
        days = self._days[Verdict.TOO_MUCH]
        if not days:
            return
        worst = max(days, key=self._excess_percent)
        percent = math.ceil(self._excess_percent(worst) * 100) / 100
        cause = (
            f"AdMob's rows for {worst} add up to {self._earnings[worst]:,} micros, but its own total is "
            f"{self._judge.totals.earnings(worst):,}, when asked again too. Rows may be doubled, so nothing was sent "
            f"for these days. If the next sync fails too, set max_total_difference_percent to {percent:g} to send them."
        )
        self._summary.fail(ConfigError(cause, Code.ROWS_OVER_TOTAL), days)

    def _excess_percent(self, day: date) -> float:
        """At most 100, which accepts anything."""
        total = self._judge.totals.earnings(day)
        return min(100, 100 * (self._earnings[day] - total) / abs(total)) if total else 100
