"""Finds accounts and apps whose revenue has slid for weeks. No single day shows that, since the norm slides along."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from statistics import fmean, median

from admob_pipeline.answers.falls import Falls, Revenue
from admob_pipeline.answers.studio import LEAST_SHARE, MOST_UNATTRIBUTED, Levels, Shared, Studio
from admob_pipeline.answers.trends import BASELINE_DAYS, RECENT_DAYS, Slide, Trend
from admob_pipeline.common.money import format_money
from admob_pipeline.marts.names import Names
from admob_pipeline.marts.norms import Norm

LEAST_DAYS = 35
STOPPED_AFTER = timedelta(7)  # What has earned nothing for this long isn't sliding.
LEAST_DEVIATIONS = 1.5  # A loss must be this many times a day's noise.
STEEP = 0.18  # A studio that loses this share in a week has dropped, not slid.


@dataclass(frozen=True)
class Threshold:
    """The share that a figure must have lost: in the last three weeks, or else since its slide began."""

    in_three_weeks: float
    in_all: float


# The keys are properties of `Earnings`. The price is the steadiest figure, so it is tried first, and dates a slide
# best. Traffic comes and goes with the seasons, an app's more than a whole account's, so it must fall further.
ACCOUNT_THRESHOLDS = {"ecpm": Threshold(0.12, 0.22), "traffic": Threshold(0.13, 0.33), "revenue": Threshold(0.21, 0.35)}
APP_THRESHOLDS = {"ecpm": Threshold(0.11, 0.22), "traffic": Threshold(0.2, 0.33), "revenue": Threshold(0.26, 0.35)}


@dataclass(frozen=True)
class Decline:
    publisher_id: str
    app_id: str | None  # None for the account.
    currency_code: str
    began: date
    share: float  # What revenue has lost since then, or eCPM if that has lost more.
    daily_cost_micros: int
    measure: str  # What fell most: "eCPM" or "impressions".
    is_shared: bool  # Most of the studio has slid with this account.
    text: str


class Earnings:
    """Of an account or an app, on the days when it earned anything."""

    def __init__(self, rows: Sequence[Norm]) -> None:
        self.rows = [row for row in rows if row.estimated_earnings_micros > 0 and row.impressions > 0]
        self._days = [row.date_day for row in self.rows]

    def can_be_judged(self, last_day: date) -> bool:
        is_long_enough = len(self.rows) >= LEAST_DAYS
        return is_long_enough and last_day - self._days[-1] <= STOPPED_AFTER and any(x.is_reliable for x in self.rows)

    @cached_property
    def total_micros(self) -> int:
        return sum(row.estimated_earnings_micros for row in self.rows)

    @cached_property
    def revenue(self) -> Trend:
        return Trend(self._days, [row.estimated_earnings_micros for row in self.rows])

    @cached_property
    def ecpm(self) -> Trend:
        return Trend(self._days, [row.estimated_earnings_micros / row.impressions for row in self.rows])

    @cached_property
    def traffic(self) -> Trend:
        """Ad requests, which vary less than impressions. Without `daily_totals` there are only impressions."""
        requests = [row.ad_requests for row in self.rows]
        return Trend(self._days, requests if min(requests) > 0 else [row.impressions for row in self.rows])


def find_declines(studio: Studio, names: Names) -> list[Decline]:
    """As of each account's last day. Within an account, the costliest comes first."""
    search = _Search(studio, names)
    return [decline for publisher_id in search.accounts for decline in search.in_account(publisher_id)]


class _Search:
    """Keeps each account's and app's trends, since every app is judged beside all the others."""

    def __init__(self, studio: Studio, names: Names) -> None:
        self._studio, self._names = studio, names
        self._falls = Falls(studio, Revenue())
        self._shared_levels: dict[tuple[str, int | None], Shared] = {}
        self.accounts: dict[str, Earnings] = {}
        self._apps: dict[str, dict[str, Earnings]] = {}
        for publisher_id, days in studio.accounts.items():
            of_account = Earnings([figures.account for figures in days.values()])
            if of_account.can_be_judged(studio.last_days[publisher_id]):
                self.accounts[publisher_id] = of_account
                self._apps[publisher_id] = dict(_earnings_of_apps(studio, publisher_id))

    def in_account(self, publisher_id: str) -> list[Decline]:
        of_account = self.accounts[publisher_id]
        declines = [
            found
            for app_id, earnings in self._apps[publisher_id].items()
            if earnings.total_micros >= LEAST_SHARE * of_account.total_micros
            and (found := self._decline(publisher_id, app_id, earnings))
        ]
        if whole := self._decline(publisher_id, None, of_account):
            # An account that slid only because one of its apps did is no further news.
            days = (self._studio.last_days[publisher_id] - whole.began).days
            if not declines or 1 - self._shared("revenue", days).within(publisher_id) > whole.share / 2:
                declines.append(whole)
        return sorted(declines, key=lambda decline: -decline.daily_cost_micros)

    def _shared(self, figure: str, days: int | None = None) -> Shared:
        """How the figure has moved across the studio in this many days, or else in the recent ones."""

        def level(earnings: Earnings) -> float:
            trend: Trend = getattr(earnings, figure)
            return trend.recent_level if days is None else trend.level_since(days)

        if (figure, days) not in self._shared_levels:
            self._shared_levels[figure, days] = Shared.of(
                {
                    publisher_id: Levels(level(whole), [level(app) for app in self._apps[publisher_id].values()])
                    for publisher_id, whole in self.accounts.items()
                }
            )
        return self._shared_levels[figure, days]

    def _decline(self, publisher_id: str, app_id: str | None, earnings: Earnings) -> Decline | None:
        def beside(figure: str, days: int | None) -> float:
            return self._shared(figure, days).beside(publisher_id, app_id) if app_id else 1

        slide = _first_slide(earnings, APP_THRESHOLDS if app_id else ACCOUNT_THRESHOLDS, beside)
        if slide is None or earnings.ecpm.was_sudden(slide) or earnings.revenue.was_sudden(slide):
            return None
        last = earnings.rows[-1]
        of_revenue, of_ecpm = 1 - earnings.revenue.level_since(slide.days), 1 - earnings.ecpm.level_since(slide.days)
        share = max(of_revenue, of_ecpm)
        # A steep fall of the whole studio is `revenue_drop`'s news, and can pass for a slide in the weeks after it.
        if self._steepest_fall(last.date_day, max(slide.days, RECENT_DAYS + BASELINE_DAYS)) >= max(STEEP, share / 2):
            return None
        cost = round(earnings.revenue.amount_now(slide.days) * share / (1 - share))
        began = last.date_day - timedelta(slide.days)
        if app_id and _newly_unattributed(earnings.rows, began) >= cost / 2:
            return None

        name = self._names.app(app_id) if app_id else publisher_id
        measure = "eCPM" if of_ecpm > share / 2 else "impressions"
        since = f"since {began} or earlier" if slide.began_earlier else f"since about {began}"
        if of_ecpm >= of_revenue:
            what = f"The eCPM of {name} has slid {share:.0%} {since}."
        else:
            what = f"The revenue of {name} has slid {share:.0%} {since}, mostly in {measure}."
        text = f"{what} That costs {format_money(cost, last.currency_code)} a day."
        is_shared = app_id is None and 1 - self._shared("revenue", slide.days).studio > of_revenue / 2
        return Decline(publisher_id, app_id, last.currency_code, began, share, cost, measure, is_shared, text)

    def _steepest_fall(self, last_day: date, days: int) -> float:
        """The most that the studio's level lost within one week of these last days."""
        levels = [self._falls.on(last_day - timedelta(ago)).shared.studio for ago in range(days + 21)]

        def fall_until(ago: int) -> float:
            # The end of a holiday is no fall, so the two weeks before must have been as high too.
            before = min(median(levels[ago + 7 : ago + 10]), median(levels[ago + 7 : ago + 21]))
            return before - median(levels[ago : ago + 3])

        return max(map(fall_until, range(days)))


def _earnings_of_apps(studio: Studio, publisher_id: str) -> Iterator[tuple[str, Earnings]]:
    rows: dict[str, list[Norm]] = {}
    for figures in studio.accounts[publisher_id].values():
        if abs(figures.account.unattributed_micros) <= MOST_UNATTRIBUTED * figures.account.estimated_earnings_micros:
            for app_id, row in figures.apps.items():
                rows.setdefault(app_id, []).append(row)
    for app_id, of_app in rows.items():
        if (earnings := Earnings(of_app)).can_be_judged(studio.last_days[publisher_id]):
            yield app_id, earnings


def _first_slide(
    earnings: Earnings, thresholds: dict[str, Threshold], beside: Callable[[str, int | None], float]
) -> Slide | None:
    """`beside` gives the level that the rest of the studio has in a figure, as `_Search._shared` does."""
    for figure, threshold in thresholds.items():
        trend: Trend = getattr(earnings, figure)
        if not trend.is_falling:
            continue
        recent_loss, least_loss = 1 - trend.recent_level, LEAST_DEVIATIONS * trend.noise
        if recent_loss < threshold.in_three_weeks / 3:  # Whatever it lost before, it has stopped sliding.
            continue
        slide = trend.best_slide()
        loss = 1 - slide.level
        is_fast = (
            recent_loss >= max(threshold.in_three_weeks / 2, least_loss)
            and 1 - trend.recent_level / beside(figure, None) >= threshold.in_three_weeks
        )
        has_levelled_off = recent_loss / RECENT_DAYS < loss / slide.days / 2
        is_deep = loss >= max(threshold.in_all, least_loss) and not has_levelled_off
        if is_fast and loss < recent_loss / 2:  # The best change point is that of some older move.
            slide = Slide(RECENT_DAYS, trend.recent_level)
        is_own = is_fast or (is_deep and 1 - slide.level / beside(figure, slide.days) >= threshold.in_all)
        # Revenue must have fallen too, since a price also falls when a cheap audience grows.
        if is_own and earnings.revenue.level_since(slide.days) < 1:
            return slide
    return None


def _newly_unattributed(rows: Sequence[Norm], began: date) -> float:
    """How much more is unattributed on a day now than before a slide. That money may be the app's."""
    before = [row.unattributed_micros for row in rows if row.date_day <= began]
    return fmean(row.unattributed_micros for row in rows[-7:]) - fmean(before[-14:])
