"""Gathers what was wrong with an account's days, and words it as warnings and failures."""

import math
from collections import defaultdict
from collections.abc import Mapping
from datetime import date

from source_admob.errors import ConfigError
from source_admob.reports.advice import ACCEPT_ANYTHING, START_AFRESH
from source_admob.reports.ledger import Day, Status
from source_admob.reports.limits import MOST_EMPTIED_DAYS
from source_admob.reports.places import Reading
from source_admob.reports.verdicts import Judge, Verdict
from source_admob.summary import AccountSummary


class Findings:
    def __init__(self, stored: Mapping[date, Day], judge: Judge, summary: AccountSummary) -> None:
        self.alarming: list[date] = []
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

    def report(self) -> None:
        """No day is left unsent in silence."""
        self._report_emptied()
        self._report_missing()
        self._report_unsent_expired()
        self._report_too_much()
        if days := self._days[Verdict.EXCESS]:
            self._summary.warn("AdMob's rows add up to more than its own total. They were sent as they are.", days)
        if self.alarming:
            cause = (
                "AdMob's rows hold under half of its own total for these settled days, when asked again too. They were "
                "sent with a remainder, so sums are right, but compare them with AdMob's console: the report may be "
                "broken. The next sync reads them again, and only warns."
            )
            self._summary.fail(ConfigError(cause), self.alarming)

    def _report_emptied(self) -> None:
        emptied = self._days[Verdict.EMPTIED]
        if self.days_to_remove:
            self._summary.warn(
                "AdMob no longer has rows or totals for these days, so their rows were removed.", emptied
            )
        elif emptied:
            cause = (
                f"AdMob has nothing for {len(emptied)} stored days, {min(emptied)} to {max(emptied)}. None was "
                f"removed. If they are really gone, {ACCEPT_ANYTHING}."
            )
            self._summary.fail(ConfigError(cause))

    def _report_missing(self) -> None:
        cause = "AdMob has totals but no rows for these days, when asked again too. Nothing was sent for them."
        for day in self._days[Verdict.MISSING]:
            if self._judge.period.is_young(day):
                self._summary.warn(f"{cause} The next sync reads them again.", [day])
            elif self._stored[day].has_old_ids and self._judge.report.has_earnings:
                advice = f"The table may hold rows under their old ids. If the next syncs fail too, {START_AFRESH}"
                self._summary.fail(ConfigError(f"{cause} {advice}"), [day])
            else:
                advice = f"If the next syncs fail too, {ACCEPT_ANYTHING}, which gives up any stored rows of these days."
                self._summary.fail(ConfigError(f"{cause} {advice}"), [day])

    def _report_unsent_expired(self) -> None:
        for day in self._days[Verdict.EXPIRED]:
            stored = self._stored[day]
            if self._judge.totals.of(day) and not stored.places and stored.status is not Status.EXPIRED:
                cause = "AdMob has totals but no longer any rows for these days. Nothing was sent or removed."
                self._summary.warn(cause, [day])

    def _report_too_much(self) -> None:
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
        self._summary.fail(ConfigError(cause), days)

    def _excess_percent(self, day: date) -> float:
        """At most 100, which accepts anything."""
        total = self._judge.totals.earnings(day)
        return min(100, 100 * (self._earnings[day] - total) / abs(total)) if total else 100
