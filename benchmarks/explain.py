"""How often `admob explain` names a planted incident, and how often an ordinary day raises an alarm.

Each seed is a noisy studio with 20 days to judge, of which 10 get incidents, so the weeks before a day often hold
one too. The search's thresholds were tuned on seeds under 1000.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from admob_pipeline.answers.alerts import alerts_on
from admob_pipeline.answers.explain import Explainer
from admob_pipeline.marts import open_marts
from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account, Sandbox
from admob_sandbox.raw_tables import COLUMNS, from_sandbox
from benchmarks.built_marts import build_marts
from benchmarks.harness import print_header, print_row

NOW = datetime(2026, 6, 15, 20, tzinfo=UTC)
DAYS, LEAST_SHARE_OF_DAY, LOSSES, SHARE_OF_PAIRS = 20, 0.05, (0.3, 1.0), 0.25
NAMES = list(COLUMNS)
# An ad unit already says its app and format.
KINDS = {
    depth: [kind for kind in combinations(NAMES, depth) if "AD_UNIT" not in kind or not {"APP", "FORMAT"} & {*kind}]
    for depth in (1, 2, 3)
}

Where = dict[str, str | None]
Rows = Mapping[tuple[Any, ...], int]


@dataclass(frozen=True)
class Planted:
    where: Where
    measure: str


@dataclass(frozen=True)
class Studio:
    sandbox: Sandbox
    days: dict[date, list[Planted]]

    @property
    def publisher_id(self) -> str:
        return self.sandbox.accounts[0].publisher_id

    def rows(self, day: date) -> Rows:
        return self.sandbox.totals(by=NAMES, start=day, end=day)


def inside(rows: Rows, where: Where) -> set[tuple[Any, ...]]:
    places = [(NAMES.index(name), value) for name, value in where.items()]
    return {row for row in rows if all(row[index] == value for index, value in places)}


def sums(rows: Rows, kind: tuple[str, ...]) -> Counter[tuple[Any, ...]]:
    totals: Counter[tuple[Any, ...]] = Counter()
    places = [NAMES.index(name) for name in kind]
    for row, micros in rows.items():
        totals[tuple(row[index] for index in places)] += micros
    return totals


def draw_slice(random: Random, rows: Rows, depth: int) -> tuple[Where, float] | None:
    """A slice, and a loss in it that is enough of the day. None if it seems that there is none so deep."""
    for _ in range(50):
        kind, loss = random.choice(KINDS[depth]), random.uniform(*LOSSES)
        least = LEAST_SHARE_OF_DAY * sum(rows.values()) / loss
        if large := [values for values, micros in sums(rows, kind).items() if micros >= least]:
            return dict(zip(kind, random.choice(large), strict=True)), loss
    return None


def make_studio(seed: int) -> Studio:
    random = Random(seed)
    rows_per_day, apps = random.choice((500, 1500, 3000)), random.randint(5, 20)
    account = Account(
        f"pub-{seed}", rows_per_day=rows_per_day, history_days=DAYS + 29, apps=apps, has_incident=False, is_noisy=True
    )
    days = [NOW.date() - timedelta(days) for days in range(2, DAYS + 2)]
    studio = Studio(Sandbox([account], seed, clock=lambda: NOW), {day: [] for day in days})
    for day in random.sample(days, DAYS // 2):
        rows, count = studio.rows(day), 2 if random.random() < SHARE_OF_PAIRS else 1
        taken: set[tuple[Any, ...]] = set()
        while len(studio.days[day]) < count:
            if drawn := draw_slice(random, rows, random.randint(1, 3)):
                (where, loss), measure = drawn, random.choice(("volume", "price"))
                # Two may cross, but one within the other would leave it open what the right answer is.
                if not taken or not (taken <= inside(rows, where) or inside(rows, where) <= taken):
                    studio.sandbox.plant_incident(day, where, None, **{measure: 1 - loss})
                    studio.days[day].append(Planted(where, measure))
                    taken = inside(rows, where)
    return studio


def largest_mover(studio: Studio, day: date) -> Where:
    """The baseline: the one value of one dimension that is furthest from its own norm."""
    weeks = [studio.rows(day - timedelta(weeks=weeks)) for weeks in range(5)]
    moves: dict[tuple[Any, ...], float] = {}
    for name in NAMES:
        own, *earlier = (sums(rows, (name,)) for rows in weeks)
        moves |= {(name, *key): abs(own[key] - median(week[key] for week in earlier)) for key in [*own, *earlier[0]]}
    return dict([max(moves, key=moves.__getitem__)])


def judge(studio: Studio, path: Path) -> Iterator[tuple[str, bool]]:
    """What was tried on each day, and whether it came out so. A slice is named if the same rows are, and no others."""
    with open_marts(Warehouse.parse(path)) as session:
        explainer = Explainer(session, [studio.publisher_id])
        for day, planted in studio.days.items():
            causes = [cause for cause in explainer.day(day).causes if cause.stands_out]
            if not planted:
                alerts = alerts_on(explainer, day, explainer.accounts)
                yield (
                    "Ordinary days: `revenue_drop` fires",
                    any(x.code == "revenue_drop" and x.day == day for x in alerts),
                )
                yield "Ordinary days: `admob explain` names a cause", bool(causes)
                continue
            rows = studio.rows(day)
            truth = [inside(rows, each.where) for each in planted]
            named = [inside(rows, {n: c.where[COLUMNS[n]] for n in NAMES if COLUMNS[n] in c.where}) for c in causes]
            is_first = bool(named) and named[0] in truth
            yield "Incidents: `admob explain` names a planted slice first", is_first
            yield (
                "Incidents: the largest single mover is a planted slice",
                inside(rows, largest_mover(studio, day)) in truth,
            )
            if len(planted) == 1:
                yield f"One incident, {len(planted[0].where)} deep: named first", is_first
            else:
                yield "Two incidents: one is named first", is_first
                yield "Two incidents: both are named", all(each in named for each in truth)
            if is_first:
                measure = "volume" if abs(causes[0].volume_micros) > abs(causes[0].price_micros) else "price"
                yield "Named first: volume or price is right", measure == planted[truth.index(named[0])].measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    results = defaultdict(list)
    studios = [make_studio(seed) for seed in range(options.first_seed, options.first_seed + options.seeds)]
    with TemporaryDirectory() as folder:
        path = Path(folder, "marts.duckdb")
        build_marts(path, [from_sandbox(studio.sandbox, studio.publisher_id, NOW) for studio in studios])
        for studio in studios:
            for what, outcome in judge(studio, path):
                results[what].append(outcome)
    print_header("What", "Days", "Of", "Share")
    for what, outcomes in sorted(results.items()):
        print_row(what, sum(outcomes), len(outcomes), f"{sum(outcomes) / len(outcomes):.1%}")


if __name__ == "__main__":
    main()
