"""What goes wrong in the simulated studios of `admob_sandbox.studios`, for `benchmarks.trends` to find."""

from dataclasses import dataclass

import numpy as np

from admob_sandbox.studios import AXES, DAYS, FIRST_JUDGED, SimulatedStudio


@dataclass(frozen=True)
class Planted:
    """A studio in which something went wrong."""

    studio: SimulatedStudio
    measure: str
    where: dict[str, int]
    first: int
    days: int
    size: float


def plant_decline(studio: SimulatedStudio, random: np.random.Generator) -> Planted:
    """The price or volume of an app, or one time in five of the account, falls by 1 to 2% a day for six weeks."""
    first, rate = _first_day(random), random.uniform(0.01, 0.02)
    where = {} if random.random() < 0.2 else _slice(studio, random, ("app_id",), first, 0.03) or {}
    measure = str(random.choice(("price", "requests")))
    factors = (1 - rate) ** np.minimum(np.arange(1, DAYS), 42)
    return Planted(studio.changed(measure, where, first, factors), measure, where, first, 42, rate)


def plant_dead_network(studio: SimulatedStudio, random: np.random.Generator) -> Planted:
    """For five days an ad source gets no traffic, or pays nothing for it, give or take a tenth."""
    first, left = _first_day(random), max(0.0, random.uniform(-0.1, 0.1))
    where = _slice(studio, random, ("ad_source_id",), first, 0.03) or {}
    measure = str(random.choice(("price", "requests")))
    return Planted(studio.changed(measure, where, first, np.full(5, left)), measure, where, first, 5, 1 - left)


def plant_rate_change(studio: SimulatedStudio, random: np.random.Generator) -> Planted:
    """For a week an app's match or show rate falls by 20 to 50%, or its CTR rises by 60 to 200%."""
    first, measure = _first_day(random), str(random.choice(("match_rate", "show_rate", "ctr")))
    factor = random.uniform(1.6, 3) if measure == "ctr" else random.uniform(0.5, 0.8)
    where = _slice(studio, random, ("app_id",), first, 0.03) or {}
    return Planted(studio.changed(measure, where, first, np.full(7, factor)), measure, where, first, 7, factor)


def plant_bad_period(studio: SimulatedStudio, random: np.random.Generator) -> Planted:
    """For one, two or four weeks, a slice of one to three dimensions loses 20 to 60%, and at least 4% of revenue."""
    first, days = _first_day(random), int(random.choice((7, 14, 28)))
    measure, where = str(random.choice(("price", "requests"))), None
    while where is None:
        loss = random.uniform(0.2, 0.6)
        axes = tuple(map(str, random.choice(AXES[1:], random.integers(1, 4), replace=False)))
        where = _slice(studio, random, axes, first, 0.04 / loss)
    return Planted(studio.changed(measure, where, first, np.full(days, 1 - loss)), measure, where, first, days, loss)


def plant_january(studio: SimulatedStudio, random: np.random.Generator) -> Planted:
    """Every price falls by 25 to 40%: half of the time overnight, and otherwise over two to seven days."""
    first, loss = _first_day(random), random.uniform(0.25, 0.4)
    days = 1 if random.random() < 0.5 else int(random.integers(2, 8))
    return Planted(studio.with_january(first, loss, days, random), "price", {}, first, 42, loss)


def plant_failing_app(studio: SimulatedStudio, random: np.random.Generator) -> Planted:
    """In the first two weeks of a January, an app loses 50 to 90% of its traffic, and at least 4% of revenue."""
    january = plant_january(studio, random)
    first, loss = january.first + int(random.integers(14)), random.uniform(0.5, 0.9)
    where = _slice(studio, random, ("app_id",), first, 0.04 / loss) or {}
    return Planted(
        january.studio.changed("requests", where, first, np.full(7, 1 - loss)), "requests", where, first, 7, loss
    )


def _first_day(random: np.random.Generator) -> int:
    return int(random.integers(FIRST_JUDGED, DAYS - 42))


def _slice(
    studio: SimulatedStudio, random: np.random.Generator, axes: tuple[str, ...], day: int, least_share: float
) -> dict[str, int] | None:
    """Any slice along these axes that had at least this share of the revenue in the four weeks before a day."""
    kept = [axis for axis in AXES if axis in axes]
    sums = studio.micros[day - 28 : day].sum(axis=tuple(index for index, axis in enumerate(AXES) if axis not in axes))
    large = np.argwhere(sums >= least_share * sums.sum())
    return dict(zip(kept, map(int, random.choice(large)), strict=True)) if len(large) else None
