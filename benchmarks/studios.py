"""Simulated studios, for measuring the alerts, the forecast and `admob explain` on periods.

A studio is a few hundred cells, one for each app, format, ad source and country, with a figure for each of 200 days.
It has growth, seasons, weekday patterns, a holiday, drifts that last for days, and daily swings that cells share.
The daily swings are as large as the sandbox's. Nothing here knows how the alerts work.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

DAYS = 200
FIRST_JUDGED = 100  # The days before it are only history.
AXES = ("day", "app_id", "format", "ad_source_id", "country")
FORMATS, COUNTRIES = ("rewarded", "interstitial", "banner"), ("US", "DE", "JP", "BR")
SOURCES = ("5450213213286189855", "source-1", "source-2", "source-3", "source-4")  # The first is the AdMob Network.
WEEKLY_RHYTHM = np.array([0.93, 0.91, 0.93, 0.96, 1.03, 1.15, 1.12])  # from Monday
WEEKEND = np.array([-0.3, -0.4, -0.3, -0.2, 0.1, 0.6, 0.5])
# The standard deviation of the logarithm of a day's swing, which all cells that agree in these dimensions share.
VOLUME_SWINGS = {
    (): 0.017,
    ("app_id",): 0.05,
    ("app_id", "format"): 0.04,
    ("ad_source_id",): 0.04,
    ("country",): 0.04,
    ("app_id", "country"): 0.06,
    AXES[1:]: 0.1,
}
PRICE_SWINGS = {
    (): 0.02,
    ("ad_source_id",): 0.04,
    ("country",): 0.03,
    ("format", "ad_source_id"): 0.04,
    ("app_id", "ad_source_id"): 0.03,
    AXES[1:]: 0.1,
}
DRIFT_MEMORY = 0.9  # How much of a drift is left the next day.


@dataclass(frozen=True)
class Studio:
    """Each array has the five axes of `AXES`."""

    first_day: date
    requests: Floats
    match_rate: Floats
    show_rate: Floats
    ctr: Floats
    price: Floats  # micros for one impression
    foreseeable: Floats  # Each day's revenue without the swings, drifts and holiday, which nobody could foresee.

    @property
    def micros(self) -> Floats:
        return self.requests * self.match_rate * self.show_rate * self.price

    def day(self, index: int) -> date:
        return self.first_day + timedelta(int(index))

    def changed(self, measure: str, where: Mapping[str, int], first: int, factors: Floats) -> Self:
        """With one measure of a slice multiplied by a factor for each day from `first` on."""
        values = np.broadcast_to(getattr(self, measure), self.requests.shape).copy()
        cells = tuple(where.get(axis, slice(None)) for axis in AXES[1:])
        for day, factor in zip(range(first, DAYS), factors, strict=False):
            values[(day, *cells)] *= factor
        return replace(self, **{measure: values})

    def figures(self, random: np.random.Generator) -> dict[str, NDArray[np.int64]]:
        """Whole numbers, with the chance that small counts have."""
        requests = random.poisson(self.requests)
        matched = random.binomial(requests, np.minimum(self.match_rate, 1))
        impressions = random.binomial(matched, np.minimum(self.show_rate, 1))
        return {
            "ad_requests": requests,
            "matched_requests": matched,
            "impressions": impressions,
            "clicks": random.poisson(impressions * self.ctr),
            "estimated_earnings_micros": np.rint(impressions * self.price).astype(np.int64),
        }


def make_studio(random: np.random.Generator) -> Studio:
    """One of 5 to 20 apps, with 100,000 to 3 million requests a day."""
    apps = int(random.integers(5, 21))
    sizes = dict(zip(AXES, (DAYS, apps, len(FORMATS), len(SOURCES), len(COUNTRIES)), strict=True))
    first_day = date(2026, 1, 1) + timedelta(int(random.integers(365)))

    def shape(*axes: str) -> list[int]:
        return [size if axis in axes else 1 for axis, size in sizes.items()]

    def along(axis: str, values: object) -> Floats:
        return np.array(values, dtype=np.float64).reshape(shape(axis))

    def for_each_app(low: float, high: float) -> Floats:
        return random.uniform(low, high, shape("app_id"))

    def swings(deviations: Mapping[tuple[str, ...], float]) -> Floats:
        return np.exp(sum(random.normal(0, size, shape("day", *axes)) for axes, size in deviations.items()))

    def drift(deviation: float, *axes: str) -> Floats:
        values = random.normal(0, deviation, shape("day", *axes))
        for day in range(1, DAYS):
            values[day] = DRIFT_MEMORY * values[day - 1] + np.sqrt(1 - DRIFT_MEMORY**2) * values[day]
        return np.exp(values)

    days = along("day", range(DAYS))
    weekdays = (first_day.weekday() + days.astype(int)) % 7
    mix = (
        along("app_id", 1 / np.arange(1, apps + 1) ** 0.75)
        * along("format", (1, 1.6, 6))
        * along("ad_source_id", (4, 1.5, 1, 0.8, 0.5))
        * along("country", (1, 0.5, 0.33, 0.6))
        * random.uniform(0.6, 1.4, shape(*AXES[1:]))
    )
    growth = np.exp((random.uniform(-0.0005, 0.0025) + random.normal(0, 0.0005, shape("app_id"))) * days)
    season = 1 + 0.1 * np.sin(2 * np.pi * (days / 180 + for_each_app(0, 1)))
    rhythm = WEEKLY_RHYTHM[weekdays] * (1 + for_each_app(-0.3, 0.6) * WEEKEND[weekdays])
    requests = 10 ** random.uniform(5, 6.5) * mix / mix.sum() * growth * season * rhythm
    price = along("format", (21_000, 11_500, 900)) * along("country", (1, 0.9, 0.9, 0.3))
    match_rate, show_rate = for_each_app(0.7, 0.93), for_each_app(0.6, 0.9)

    holiday_start = random.integers(FIRST_JUDGED - 30, DAYS - 10)
    is_holiday = (days >= holiday_start) & (days < holiday_start + random.integers(2, 6))
    holiday_volume = np.where(is_holiday, random.uniform(1.15, 1.35), 1)
    holiday_price = np.where(is_holiday, random.uniform(0.8, 1.1), 1)
    return Studio(
        first_day,
        requests=requests * holiday_volume * drift(0.03, "app_id") * swings(VOLUME_SWINGS),
        match_rate=match_rate * swings({("app_id",): 0.02, ("ad_source_id",): 0.01}),
        show_rate=show_rate * swings({("app_id",): 0.03}),
        ctr=along("format", (0.031, 0.042, 0.004)) * for_each_app(0.6, 1.4) * swings({("app_id",): 0.08}),
        price=price * holiday_price * drift(0.02) * drift(0.02, "ad_source_id") * swings(PRICE_SWINGS),
        foreseeable=(requests * match_rate * show_rate * price).sum(axis=(1, 2, 3, 4)),
    )


@dataclass(frozen=True)
class Planted:
    """A studio in which something went wrong."""

    studio: Studio
    measure: str
    where: dict[str, int]
    first: int
    days: int
    size: float


def plant_decline(studio: Studio, random: np.random.Generator) -> Planted:
    """The price or volume of an app, or one time in five of the account, falls by 1 to 2% a day for six weeks."""
    first, rate = _first_day(random), random.uniform(0.01, 0.02)
    where = {} if random.random() < 0.2 else _slice(studio, random, ("app_id",), first, 0.03) or {}
    measure = str(random.choice(("price", "requests")))
    factors = (1 - rate) ** np.minimum(np.arange(1, DAYS), 42)
    return Planted(studio.changed(measure, where, first, factors), measure, where, first, 42, rate)


def plant_dead_network(studio: Studio, random: np.random.Generator) -> Planted:
    """For five days an ad source gets no traffic, or pays nothing for it, give or take a tenth."""
    first, left = _first_day(random), max(0.0, random.uniform(-0.1, 0.1))
    where = _slice(studio, random, ("ad_source_id",), first, 0.03) or {}
    measure = str(random.choice(("price", "requests")))
    return Planted(studio.changed(measure, where, first, np.full(5, left)), measure, where, first, 5, 1 - left)


def plant_rate_change(studio: Studio, random: np.random.Generator) -> Planted:
    """For a week an app's match or show rate falls by 20 to 50%, or its CTR rises by 60 to 200%."""
    first, measure = _first_day(random), str(random.choice(("match_rate", "show_rate", "ctr")))
    factor = random.uniform(1.6, 3) if measure == "ctr" else random.uniform(0.5, 0.8)
    where = _slice(studio, random, ("app_id",), first, 0.03) or {}
    return Planted(studio.changed(measure, where, first, np.full(7, factor)), measure, where, first, 7, factor)


def plant_bad_period(studio: Studio, random: np.random.Generator) -> Planted:
    """For one, two or four weeks, a slice of one to three dimensions loses 20 to 60%, and at least 4% of revenue."""
    first, days = _first_day(random), int(random.choice((7, 14, 28)))
    measure, where = str(random.choice(("price", "requests"))), None
    while where is None:
        loss = random.uniform(0.2, 0.6)
        axes = tuple(map(str, random.choice(AXES[1:], random.integers(1, 4), replace=False)))
        where = _slice(studio, random, axes, first, 0.04 / loss)
    return Planted(studio.changed(measure, where, first, np.full(days, 1 - loss)), measure, where, first, days, loss)


def _first_day(random: np.random.Generator) -> int:
    return int(random.integers(FIRST_JUDGED, DAYS - 42))


def _slice(
    studio: Studio, random: np.random.Generator, axes: tuple[str, ...], day: int, least_share: float
) -> dict[str, int] | None:
    """Any slice along these axes that had at least this share of the revenue in the four weeks before a day."""
    kept = [axis for axis in AXES if axis in axes]
    sums = studio.micros[day - 28 : day].sum(axis=tuple(index for index, axis in enumerate(AXES) if axis not in axes))
    large = np.argwhere(sums >= least_share * sums.sum())
    return dict(zip(kept, map(int, random.choice(large)), strict=True)) if len(large) else None
