"""Which days of which accounts are compared, and what the accounts earned on them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from fractions import Fraction
from statistics import median

from admob_pipeline.answers.explain.figure import Figure
from admob_pipeline.common.money import format_money
from admob_pipeline.common.periods import Period, spans
from admob_pipeline.marts.days import DETAIL, Days, read_days_in
from admob_pipeline.marts.norms import ACCOUNT, APP, Norm, read_norms
from admob_pipeline.warehouse import Session

WEEKS = 4
MOST_UNATTRIBUTED_CHANGE = 0.03  # of the account's revenue. More can hide what one app's total did.


@dataclass(frozen=True)
class Samples:
    """The days in question, and earlier ones to set them against: up to four single days, or one period."""

    own: tuple[date, ...]
    earlier: tuple[tuple[date, ...], ...]

    @property
    def scale(self) -> Fraction:
        """Brings an earlier sample to as many days as are in question."""
        return Fraction(len(self.own), len(self.earlier[0]))

    def figure(self, earlier: Sequence[int], own: int) -> Figure:
        """From the sum of each sample. For a day, this is the norm of a slice too fine for `admob__norms`."""
        return Figure(int(median(map(Fraction, earlier)) * self.scale), own)


@dataclass(frozen=True)
class Compared:
    """One account, or one app of it."""

    publisher_id: str
    currency_code: str
    samples: Samples
    micros: Figure
    impressions: Figure
    may_lack_third_parties: bool


@dataclass
class Comparison:
    accounts: list[Compared] = field(default_factory=list)
    _noted: dict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))

    def note(self, before: str, publisher_id: str, after: str) -> None:
        """Accounts with the same words around them share a sentence."""
        self._noted[before, after].append(publisher_id)

    @property
    def notes(self) -> list[str]:
        return [f"{before} {', '.join(accounts)}{after}" for (before, after), accounts in self._noted.items()]


@dataclass(frozen=True)
class Stored:
    """What the marts have of one account, for the days that were asked for."""

    publisher_id: str
    detail: Days
    account: dict[date, Norm]
    chosen: dict[date, Norm]  # The rows of the app, if one was chosen, or else the account's again.

    def comparable(self, days: Sequence[date], currency_code: str) -> tuple[date, ...]:
        """Those whose revenue and detail are both finished, and in this currency."""
        return tuple(
            day
            for day in days
            if day in self.account
            and day in self.detail
            and self.detail[day].is_finished
            and self.account[day].currency_code == self.detail[day].currency_code == currency_code
        )

    def total(self, days: Sequence[date], column: str) -> int:
        return sum(getattr(self.chosen[day], column) for day in days if day in self.chosen)


def read_weeks(session: Session, day: date, accounts: Sequence[str]) -> dict[str, Stored]:
    """What `compare_day` needs of each account."""
    return _read(session, [_weeks_up_to(day)], accounts)


def compare_day(session: Session, day: date, accounts: Sequence[Stored], app_id: str | None) -> Comparison:
    """An account that can't be compared is left out, with a note."""
    weeks = [day - timedelta(weeks=count) for count in range(WEEKS, 0, -1)]
    comparison = Comparison()
    for stored in _choose_app(session, [_weeks_up_to(day)], accounts, app_id):
        account, detail = stored.publisher_id, stored.detail.get(day)
        if not (detail and detail.is_complete):
            comparison.note(f"The detail of {day} isn't loaded for", account, ". It comes from mediation_reports.")
        elif detail.is_arriving:
            comparison.note(f"{day} was still arriving for", account, " at the last sync.")
        elif not (earlier := stored.comparable(weeks, detail.currency_code)):
            comparison.note("No detail is loaded for", account, f" on a {day:%A} in the four weeks before {day}.")
        elif not stored.comparable([day], detail.currency_code):
            comparison.note(f"The daily totals of {day} aren't all loaded for", account, ".")
        else:
            samples = Samples((day,), tuple((each,) for each in earlier))
            micros = Figure(
                stored.total([day], "usual_earnings_micros"), stored.total([day], "estimated_earnings_micros")
            )
            impressions = Figure(stored.total([day], "usual_impressions"), stored.total([day], "impressions"))
            _add(comparison, stored, samples, micros, impressions, app_id)
    return comparison


def compare_periods(
    session: Session, period: Period, against: Period, accounts: Sequence[str], app_id: str | None
) -> Comparison:
    """Each account is compared on the days that it has, with a note on those that it lacks."""
    comparison = Comparison()
    periods = [period, against]
    for stored in _choose_app(session, periods, list(_read(session, periods, accounts).values()), app_id):
        currencies = [stored.account[day].currency_code for day in period.days() if day in stored.account]
        currency_code = currencies[-1] if currencies else ""
        own, earlier = stored.comparable(period.days(), currency_code), stored.comparable(against.days(), currency_code)
        if not (own and earlier):
            lacking = against if own else period
            comparison.note(f"No finished day of {lacking} is loaded in detail for", stored.publisher_id, ".")
            continue
        if lacking_days := {*period.days(), *against.days()} - {*own, *earlier}:
            after = (
                f" lacks finished detail in {currency_code} for {spans(lacking_days)}, so it is compared by the day."
            )
            comparison.note("The account", stored.publisher_id, after)
        samples = Samples(own, (earlier,))
        micros, impressions = (
            samples.figure([stored.total(earlier, column)], stored.total(own, column))
            for column in ("estimated_earnings_micros", "impressions")
        )
        _add(comparison, stored, samples, micros, impressions, app_id)
    return comparison


def _add(
    comparison: Comparison, stored: Stored, samples: Samples, micros: Figure, impressions: Figure, app_id: str | None
) -> None:
    def of_account(column: str) -> Figure:
        sums = [sum(getattr(stored.account[day], column) for day in days) for days in (*samples.earlier, samples.own)]
        return samples.figure(sums[:-1], sums[-1])

    last = stored.detail[samples.own[-1]]
    if app_id:
        unattributed, total = of_account("unattributed_micros"), of_account("estimated_earnings_micros")
        if abs(unattributed.change) > max(MOST_UNATTRIBUTED_CHANGE * total.usual, abs(micros.change) / 2):
            now, before = (format_money(each, last.currency_code) for each in (unattributed.actual, unattributed.usual))
            after = f" went from {before} to {now}, so one app's total can't be compared."
            comparison.note("The amount under no app in", stored.publisher_id, after)
            return
    comparison.accounts.append(
        Compared(stored.publisher_id, last.currency_code, samples, micros, impressions, last.may_lack_third_parties)
    )


def _weeks_up_to(day: date) -> Period:
    return Period(day - timedelta(weeks=WEEKS), day)


def _read(session: Session, periods: Sequence[Period], accounts: Sequence[str]) -> dict[str, Stored]:
    stored = {account: Stored(account, {}, {}, {}) for account in accounts}
    for period in periods:
        for account, days in read_days_in(session, DETAIL, period, accounts).items():
            stored[account].detail.update(days)
        for row in read_norms(session, period, ACCOUNT, accounts):
            stored[row.publisher_id].account[row.date_day] = row
            stored[row.publisher_id].chosen[row.date_day] = row
    return stored


def _choose_app(
    session: Session, periods: Sequence[Period], accounts: Sequence[Stored], app_id: str | None
) -> Sequence[Stored]:
    """With the app's figures as the chosen ones, if an app is asked about."""
    if not app_id:
        return accounts
    of_app = {stored.publisher_id: replace(stored, chosen={}) for stored in accounts}
    for period in periods:
        for row in read_norms(session, period, APP, list(of_app), app_id):
            of_app[row.publisher_id].chosen[row.date_day] = row
    return list(of_app.values())
