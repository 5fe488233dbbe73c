"""Simulated studios, on which the alerts, the forecast and `admob explain` are tested and measured.

A studio is a few hundred cells, one for each app, format, ad source and country, with a figure for each of 200 days.
It has growth, seasons, weekday patterns, a holiday, drifts that last for days, and daily swings that cells share.
The daily swings are as large as the sandbox's. Nothing here knows how the alerts work.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from admob_sandbox.raw_tables import StoredAccount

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
class SimulatedStudio:
    """Each array has the five axes of `AXES`."""

    first_day: date
    requests: Floats
    match_rate: Floats
    show_rate: Floats
    ctr: Floats
    price: Floats  # micros for one impression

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
        changes: dict[str, Any] = {measure: values}
        return replace(self, **changes)

    def with_january(self, first: int, loss: float, days: int, random: np.random.Generator) -> Self:
        """Every price falls by about `loss` over `days` days, and wins a third of that back in the next two months.

        Some apps and ad sources lose a tenth more than that, and some a tenth less.
        """
        since = (np.arange(DAYS) - first + 1).reshape(-1, 1, 1, 1, 1)
        depth = np.clip(since / days, 0, 1) * (1 - np.clip((since - days) / 60, 0, 1) / 3)
        of_apps = random.uniform(0.9, 1.1, (1, self.requests.shape[1], 1, 1, 1))
        of_sources = random.uniform(0.9, 1.1, (1, 1, 1, len(SOURCES), 1))
        return replace(self, price=self.price * (1 - loss * of_apps * of_sources * depth))

    def stored(
        self,
        publisher_id: str,
        random: np.random.Generator,
        days: range = range(DAYS),
        apps: Sequence[int] | None = None,
        by: Sequence[str] = (),
    ) -> StoredAccount:
        """Some of its days and apps as one account, read once all ad sources have reported.

        Its rows are split by day and app, and by the further axes in `by`.
        """
        numbers = list(range(self.requests.shape[1]) if apps is None else apps)
        summed = tuple(index for index, axis in enumerate(AXES) if index > 1 and axis not in by)
        figures = {
            measure: values.sum(axis=summed, keepdims=True)
            for measure, values in self._figures(random, np.ix_(days, numbers)).items()
        }
        places = dict(zip(AXES, (index.ravel() for index in np.indices(figures["clicks"].shape)), strict=True))
        app_ids = [app_id(publisher_id, number) for number in numbers]
        values = {"app_id": app_ids, "format": FORMATS, "ad_source_id": SOURCES, "country": COUNTRIES}
        columns = {axis: pa.array(names).take(places[axis]) for axis, names in values.items()}
        ad_units = pa.array([f"{app}/{ad_format}" for app in app_ids for ad_format in FORMATS])
        facts = {
            "date": np.datetime64(self.day(days[0])) + places["day"],
            **columns,
            "app_name": columns["app_id"],
            "ad_source_name": columns["ad_source_id"],
            "ad_unit_id": ad_units.take(places["app_id"] * len(FORMATS) + places["format"]),
            **{measure: counts.ravel() for measure, counts in figures.items()},
        }
        read_at = datetime.combine(self.day(days[-1] + 2), time(12), UTC)
        return StoredAccount(publisher_id, [self.day(index) for index in days], pa.table(facts), read_at)

    def _figures(self, random: np.random.Generator, cells: tuple) -> dict[str, NDArray[np.int64]]:
        """Whole numbers, with the chance that small counts have."""

        def chosen(values: Floats) -> Floats:
            return np.broadcast_to(values, self.requests.shape)[cells]

        requests = random.poisson(chosen(self.requests))
        matched = random.binomial(requests, np.minimum(chosen(self.match_rate), 1))
        impressions = random.binomial(matched, np.minimum(chosen(self.show_rate), 1))
        return {
            "estimated_earnings_micros": np.rint(impressions * chosen(self.price)).astype(np.int64),
            "impressions": impressions,
            "clicks": random.poisson(impressions * chosen(self.ctr)),
            "ad_requests": requests,
            "matched_requests": matched,
        }


def app_id(publisher_id: str, number: int) -> str:
    """It is also the app's name."""
    return f"{publisher_id}~app-{number:02}"


def make_studio(random: np.random.Generator) -> SimulatedStudio:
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
    return SimulatedStudio(
        first_day,
        requests=requests * holiday_volume * drift(0.03, "app_id") * swings(VOLUME_SWINGS),
        match_rate=match_rate * swings({("app_id",): 0.02, ("ad_source_id",): 0.01}),
        show_rate=show_rate * swings({("app_id",): 0.03}),
        ctr=along("format", (0.031, 0.042, 0.004)) * for_each_app(0.6, 1.4) * swings({("app_id",): 0.08}),
        price=price * holiday_price * drift(0.02) * drift(0.02, "ad_source_id") * swings(PRICE_SWINGS),
    )
