"""How well the alerts, the forecast and `admob explain` on periods do on simulated studios, or on a series in a file.

Each seed is one studio as it is, and copies of it with one thing planted in each. dbt builds the marts of them all at
once, and their days are replayed one by one through the code that the commands call. The thresholds were tuned on
seeds under 2000.
"""

import argparse
import csv
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import numpy as np

from admob_pipeline.answers.alerts import Alert, alerts_in
from admob_pipeline.answers.declines import Decline, find_declines
from admob_pipeline.answers.digest.forecast import HISTORY_DAYS as FORECAST_DAYS
from admob_pipeline.answers.digest.forecast import forecast
from admob_pipeline.answers.explain import Explainer, Explanation
from admob_pipeline.answers.studio import HISTORY_DAYS, Studio, read_studio
from admob_pipeline.common.periods import Period, month_of
from admob_pipeline.marts import Names, open_marts
from admob_pipeline.warehouse import Session, Warehouse
from admob_sandbox.raw_tables import StoredAccount
from admob_sandbox.studios import AXES, COUNTRIES, DAYS, FIRST_JUDGED, FORMATS, SOURCES, app_id, make_studio
from benchmarks import studios
from benchmarks.built_marts import build_marts
from benchmarks.harness import print_header, print_row

# What is planted, in how many copies of each studio, and the axes that its rows need beyond the day and the app.
PLANTS = {
    "decline": (studios.plant_decline, 4, ()),
    "network": (studios.plant_dead_network, 2, ("ad_source_id",)),
    "rate": (studios.plant_rate_change, 2, ()),
    "period": (studios.plant_bad_period, 2, AXES),
    "january": (studios.plant_january, 1, ("ad_source_id",)),
    "failing": (studios.plant_failing_app, 2, ()),
}
PARTS = ["ordinary", "forecast", *PLANTS]
RATE_NAMES = {"match_rate": "match rate", "show_rate": "show rate", "ctr": "CTR"}
CURRENCIES = ("USD", "EUR", "JPY")
QUIET_DAYS = 14  # The webhook posts a key again only after it has been absent for this long.
FIRST_FORECAST = 28  # The days of a series before this one are only history.

Outcomes = Iterator[tuple[str, float]]  # What was measured, and its value. True counts as 1.


@dataclass(frozen=True)
class Case:
    """One copy of a studio."""

    kind: str
    name: str
    planted: studios.Planted
    accounts: list[str]  # They take its apps in turn.

    def named(self) -> dict[str, str]:
        """The planted slice, as the marts name it."""
        apps = range(self.planted.studio.requests.shape[1])
        app_ids = [app_id(self.accounts[number % len(self.accounts)], number) for number in apps]
        values = {"app_id": app_ids, "format": FORMATS, "ad_source_id": SOURCES, "country": COUNTRIES}
        return {axis: values[axis][place] for axis, place in self.planted.where.items()}

    def stored(self, random: np.random.Generator) -> Iterator[StoredAccount]:
        """Only the days and axes that it is judged on."""
        studio, first, last = self.planted.studio, self.planted.first, self.planted.first + self.planted.days
        before = self.planted.days if self.kind == "period" else HISTORY_DAYS + 28
        days, by = (
            range(max(0, first - before), last),
            PLANTS[self.kind][2] if self.kind in PLANTS else ("ad_source_id",),
        )
        for number, account in enumerate(self.accounts):
            apps = range(number, studio.requests.shape[1], len(self.accounts))
            yield replace(studio.stored(account, random, days, apps, by), currency_code=CURRENCIES[number])


def cases(seed: int, parts: list[str]) -> Iterator[Case]:
    studio = make_studio(np.random.default_rng(seed))
    if {"ordinary", "forecast"} & set(parts):
        nothing = studios.Planted(studio, "", {}, FIRST_JUDGED, DAYS - FIRST_JUDGED, 0)
        yield Case("ordinary", f"{seed}-ordinary", nothing, [f"{seed}-ordinary"])
    for number, (kind, (plant, copies, _)) in enumerate(PLANTS.items()):
        for copy in range(copies if kind in parts else 0):
            name, count = f"{seed}-{kind}-{copy}", 1 + seed % len(CURRENCIES) if kind in ("january", "failing") else 1
            planted = plant(studio, np.random.default_rng([seed, number, copy]))
            yield Case(kind, name, planted, [f"{name}-{account}" for account in range(count)])


class WithoutCauses(Explainer):
    """An alert's first cause isn't judged here, and finding it would take most of the time."""

    def day(self, day: date, publisher_id: str | None = None, app_id: str | None = None) -> Explanation:
        return Explanation(day)


class Replay:
    """A case's days, counted from the one on which it was planted."""

    def __init__(self, session: Session, names: Names, case: Case) -> None:
        self.case, self.explainer = case, WithoutCauses(session, case.accounts)
        self.explainer.names = names
        self.history = read_studio(session, Period(self.day(-DAYS), self.day(DAYS)), case.accounts)

    def day(self, index: int) -> date:
        return self.case.planted.studio.day(self.case.planted.first + index)

    def studio(self, index: int) -> Studio:
        return self.history.during(Period.ending(self.day(index), HISTORY_DAYS))

    def alerts(self, index: int) -> list[Alert]:
        return alerts_in(self.studio(index), self.explainer)

    def posts(self) -> Iterator[tuple[int, Alert]]:
        last_seen: dict[str | None, int] = {}
        for index in range(self.case.planted.days):
            for alert in self.alerts(index):
                if index - last_seen.get(alert.key, -DAYS) > QUIET_DAYS:
                    yield index, alert
                last_seen[alert.key] = index


def judge_ordinary_days(replay: Replay) -> Outcomes:
    posted = [alert.code for _, alert in replay.posts()]
    yield "Ordinary: alerts posted in 100 days", len(posted)
    for code in ("revenue_drop", "slow_decline", "ad_source_drop", "rate_change"):
        yield f"Ordinary: `{code}` posted in 100 days", posted.count(code)


def judge_january(replay: Replay) -> Outcomes:
    posts = list(replay.posts())
    shared = [index for index, alert in posts if alert.code == "revenue_drop" and alert.publisher_id is None]
    yield "January: the shared fall is posted", bool(shared)
    yield "January: the shared fall is posted exactly once", len(shared) == 1
    yield "January: other alerts posted in six weeks", len(posts) - len(shared)
    yield "January: of those, `slow_decline`", sum(alert.code == "slow_decline" for _, alert in posts)


def judge_failing_app(replay: Replay) -> Outcomes:
    name = replay.case.named()["app_id"]
    alerts = (alert for index in range(3) for alert in replay.alerts(index) if alert.code == "revenue_drop")
    yield "January: an app that fails is named within 3 days", any(each.message.startswith(name) for each in alerts)


def judge_decline(replay: Replay) -> Outcomes:
    """It counts as found only if the planted app is named, or the account if it was planted there."""
    planted, planted_app = replay.case.planted, replay.case.named().get("app_id")

    def found_after(days: int) -> list[Decline]:
        declines = find_declines(replay.studio(days - 1), replay.explainer.names)
        return [each for each in declines if each.app_id == planted_app]

    is_found = any(found_after(days) for days in range(21, 9, -1))  # The likeliest day first, to save time.
    yield "`slow_decline`: found within 21 days", is_found
    yield f"`slow_decline`: found, of those in {planted.measure}", is_found
    at_the_end = found_after(planted.days)
    yield "`slow_decline`: stands after six weeks", bool(at_the_end)
    for each in at_the_end:
        yield "`slow_decline`: error of its start by then, days", abs((each.began - replay.day(-1)).days)


def judge_sudden(replay: Replay) -> Outcomes:
    code = "ad_source_drop" if replay.case.kind == "network" else "rate_change"
    words = [*replay.case.named().values(), RATE_NAMES.get(replay.case.planted.measure, "")]
    messages = (alert.message for index in range(3) for alert in replay.alerts(index) if alert.code == code)
    yield f"`{code}`: found within 3 days", any(all(word in message for word in words) for message in messages)


def judge_period(replay: Replay) -> Outcomes:
    planted = replay.case.planted
    period = Period(replay.day(0), replay.day(planted.days - 1))
    causes = replay.explainer.periods(period, period.same_weekdays_before()).causes
    where = dict(causes[0].where) if causes else {}
    if ad_unit_id := where.pop("ad_unit_id", None):  # An app has one ad unit of each format.
        where["app_id"], where["format"] = ad_unit_id.split("/")
    is_first = where == replay.case.named()
    yield "Periods: the planted slice is named first", is_first
    if is_first:
        is_price = abs(causes[0].price_micros) > abs(causes[0].volume_micros)
        yield "Periods: volume or price is right, if named", is_price == (planted.measure == "price")


JUDGES = {
    "ordinary": judge_ordinary_days,
    "decline": judge_decline,
    "network": judge_sudden,
    "rate": judge_sudden,
    "period": judge_period,
    "january": judge_january,
    "failing": judge_failing_app,
}


def judge_forecasts(earned: Mapping[date, int], first: int) -> Outcomes:
    """On each day from the one at `first`, of the month's total. A day that the series lacks is left out of both."""
    days = sorted(earned)
    for index, day in enumerate(days[first:], first):
        month = month_of(day)
        to_come = [each for each in month.days() if each > day and each in earned]
        if not to_come or month.last > days[-1]:
            continue
        so_far = [earned[each] for each in month.until(day).days() if each in earned]
        total = sum(so_far) + sum(earned[each] for each in to_come)
        history = {each: earned[each] for each in days[max(0, index - FORECAST_DAYS) : index + 1]}
        found = forecast(history, to_come).plus(sum(so_far))
        yield "Forecast: days that have one", found.micros is not None
        yield "Forecast: days that have a range", found.low_micros is not None
        if found.micros is not None:
            yield "Forecast: error", abs(found.micros / total - 1)
            yield (
                "Forecast: error of the mean day times the days",
                abs(fmean(so_far) * len(so_far + to_come) / total - 1),
            )
        if found.low_micros is not None and found.high_micros is not None:
            yield "Forecast: the range holds", found.low_micros <= total <= found.high_micros


def judge_studios(seeds: range, parts: list[str], path: Path) -> Outcomes:
    if not path.exists():
        random = np.random.default_rng(seeds[0])
        build_marts(path, [each for seed in seeds for case in cases(seed, parts) for each in case.stored(random)])
    with open_marts(Warehouse.parse(path)) as session:
        names = Names(session)
        for case in (case for seed in seeds for case in cases(seed, parts)):
            replay = Replay(session, names, case)
            if case.kind in parts:
                yield from JUDGES[case.kind](replay)
            if case.kind == "ordinary" and "forecast" in parts:
                [days] = replay.history.accounts.values()
                earned = {day: figures.account.estimated_earnings_micros for day, figures in days.items()}
                yield from judge_forecasts(earned, FIRST_JUDGED)


def read_series(path: Path, are_logarithms: bool) -> dict[date, int]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        _, *rows = csv.reader(file)
    values = {date.fromisoformat(day): float(value) for day, value, *_ in filter(None, rows) if value}
    return {day: round((math.exp(value) if are_logarithms else value) * 1e6) for day, value in values.items()}


def print_outcomes(outcomes: Iterable[tuple[str, float]]) -> None:
    results = defaultdict(list)
    for what, value in outcomes:
        results[what].append(value)
    print_header("What", "Cases", "Sum", "Mean", "Median")
    for what, values in sorted(results.items()):
        print_row(what, len(values), f"{sum(values):.4g}", f"{fmean(values):.4f}", f"{median(values):.3g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--seeds", type=int, default=80)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--keep", type=Path, metavar="FILE", help="Build the marts here, or use those that are here.")
    parser.add_argument("--series", type=Path, metavar="FILE", help="Forecast this CSV of a header, days and amounts.")
    parser.add_argument("--logarithms", action="store_true", help="The series has natural logarithms of the amounts.")
    options = parser.parse_args()
    if options.series:
        print_outcomes(judge_forecasts(read_series(options.series, options.logarithms), FIRST_FORECAST))
        return
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with TemporaryDirectory() as folder:
        print_outcomes(judge_studios(seeds, options.parts, options.keep or Path(folder, "marts.duckdb")))


if __name__ == "__main__":
    main()
