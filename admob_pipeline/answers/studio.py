"""The studio is all of a user's accounts. Every alert judges an app beside it, so that a shared move blames no app.

A **level** is a figure as a share of its baseline: 0.7 is 30% down. If the studio's level is 0.7 and an app's is 0.28,
the app has lost 60% of its own. Levels have no currency, so all accounts can be judged together.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from statistics import median, median_high

from admob_pipeline.common.periods import Period
from admob_pipeline.marts.days import ADMOB_NETWORK, DETAIL, mart, placeholders, read_days_in
from admob_pipeline.marts.norms import ACCOUNT, Norm, select_norms
from admob_pipeline.warehouse import Session

HISTORY_DAYS = 91  # How far back the alerts look.
MOST_UNATTRIBUTED = 0.1  # A day with more of its account's revenue unattributed says too little about an app.
LEAST_SHARE = 0.02  # A smaller app or ad source, as a share of its account's revenue, raises no alert.


@dataclass(frozen=True)
class Levels:
    """Of one figure, in an account as a whole and in each of its parts: apps, or else ad sources."""

    whole: float
    parts: Sequence[float]

    @property
    def common(self) -> float:
        """An account has fallen as one only as far as both its total and most of its parts have."""
        return max(self.whole, median_high(self.parts)) if self.parts else self.whole


@dataclass(frozen=True)
class Shared:
    """The level that most of the studio shares, and that most of each account does."""

    studio: float
    accounts: dict[str, float]

    @classmethod
    def of(cls, accounts: Mapping[str, Levels]) -> "Shared":
        """It takes two to share a move, so an account's only app shares none with it."""
        common = {account: levels.common for account, levels in accounts.items()}
        with_parts = {account: level for account, level in common.items() if len(accounts[account].parts) > 1}
        return cls(median_high(common.values()) if with_parts or len(common) > 1 else 1, with_parts)

    def only_falls(self) -> "Shared":
        """For a single day. An app that merely missed the others' holiday hasn't dropped."""
        return Shared(min(1, self.studio), {account: min(1, level) for account, level in self.accounts.items()})

    def within(self, publisher_id: str) -> float:
        return self.accounts.get(publisher_id, 1)

    def beside(self, publisher_id: str, app_id: str | None) -> float:
        """The level that an app, or else the account, would have if nothing were wrong with it alone."""
        return min(self.studio, self.within(publisher_id)) if app_id else self.studio


@dataclass
class AccountDay:
    account: Norm
    apps: dict[str, Norm] = field(default_factory=dict)
    ad_sources: dict[str, Norm] = field(default_factory=dict)
    may_lack_third_parties: bool = False
    # On such a day: the most that the AdMob Network's own level can be, in each app and (under None) in the account.
    network_levels: dict[str | None, float] = field(default_factory=dict)

    def row_of(self, app_id: str | None) -> Norm | None:
        """An app's, or else the account's."""
        return self.apps.get(app_id) if app_id else self.account

    def matters(self, part: Norm) -> bool:
        """Whether an app or an ad source is large enough to judge."""
        return part.is_reliable and part.usual_earnings_micros >= LEAST_SHARE * self.account.usual_earnings_micros > 0


@dataclass(frozen=True)
class Studio:
    """Each account's finished days, oldest first. Time zones can put one account a day or two ahead of another."""

    accounts: dict[str, dict[date, AccountDay]]

    @cached_property
    def last_days(self) -> dict[str, date]:
        return {account: max(days) for account, days in self.accounts.items()}

    def on(self, day: date) -> dict[str, AccountDay]:
        return {account: days[day] for account, days in self.accounts.items() if day in days}

    def during(self, period: Period) -> "Studio":
        kept = {
            account: {day: figures for day, figures in days.items() if day in period}
            for account, days in self.accounts.items()
        }
        return Studio({account: days for account, days in kept.items() if days})


def read_studio(session: Session, period: Period, accounts: Collection[str]) -> Studio:
    """Days in another currency than an account's latest are left out."""
    condition = f"date_day between %s and %s and publisher_id in ({placeholders(accounts)})"
    rows = select_norms(session, condition, period.first, period.last, *accounts)
    currencies = {row.publisher_id: row.currency_code for row in rows if row.level == ACCOUNT}
    studio = as_studio([row for row in rows if row.currency_code == currencies[row.publisher_id]])
    _mark_early_days(session, studio)
    return studio


def as_studio(rows: Sequence[Norm]) -> Studio:
    """From rows in the order of `select_norms`."""
    accounts: dict[str, dict[date, AccountDay]] = defaultdict(dict)
    for row in rows:
        if row.app_id:
            accounts[row.publisher_id][row.date_day].apps[row.app_id] = row
        elif row.ad_source_id:
            accounts[row.publisher_id][row.date_day].ad_sources[row.ad_source_id] = row
        else:
            accounts[row.publisher_id][row.date_day] = AccountDay(row)
    return Studio(dict(sorted(accounts.items())))


def _mark_early_days(session: Session, studio: Studio) -> None:
    """Those that were read before third parties had reported their earnings."""
    if not studio.accounts:
        return
    last_week = Period.ending(max(studio.last_days.values()), 7)
    early: dict[date, list[AccountDay]] = defaultdict(list)
    for account, days in read_days_in(session, DETAIL, last_week, studio.accounts).items():
        for day, detail in days.items():
            if detail.may_lack_third_parties and (figures := studio.accounts[account].get(day)):
                figures.may_lack_third_parties = True
                if ADMOB_NETWORK in figures.ad_sources:
                    early[day].append(figures)
    for day, accounts in early.items():
        earned = _network_earnings(session, day)
        for figures in accounts:
            figures.network_levels = _network_levels(figures, earned[figures.account.publisher_id])


def _network_earnings(session: Session, day: date) -> dict[str, dict[date, dict[str, int]]]:
    """By account, day and app, on this day and on its weekday in the four weeks before."""
    days = [day - timedelta(weeks=weeks) for weeks in range(5)]
    rows = session.query(
        "select publisher_id, date_day, app_id, sum(estimated_earnings_micros) as micros"
        f" from {mart('ad_source_report')} where ad_source_id = %s and date_day in ({placeholders(days)})"
        " group by publisher_id, date_day, app_id",
        ADMOB_NETWORK,
        *days,
    )
    earned: dict[str, dict[date, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for row in rows:
        earned[row["publisher_id"]][row["date_day"]][row["app_id"]] = int(row["micros"] or 0)
    return earned


def _network_levels(figures: AccountDay, earned: dict[date, dict[str, int]]) -> dict[str | None, float]:
    network = figures.ad_sources[ADMOB_NETWORK]
    if network.usual_earnings_micros <= 0:
        return {}
    levels: dict[str | None, float] = {None: network.most_micros / network.usual_earnings_micros}
    earlier = [apps for day, apps in earned.items() if day < network.date_day]
    for app_id in figures.apps:
        if earlier and (usual := median(apps.get(app_id, 0) for apps in earlier)) > 0:
            own = earned.get(network.date_day, {}).get(app_id, 0)
            levels[app_id] = (own + max(0, network.extra_unattributed_micros)) / usual
    return levels
