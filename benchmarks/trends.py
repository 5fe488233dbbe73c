"""How well the alerts, the forecast and `admob explain` on periods do on simulated studios.

Each seed is one studio as it is, and copies of it with one thing planted in each. Days are replayed one by one, through
the real `admob__norms` and the code that the commands call. The thresholds were tuned on seeds under 2000.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import numpy as np

from admob_pipeline.answers.alerts import Finding, alerts_on
from admob_pipeline.answers.declines import Decline, declines_on
from admob_pipeline.answers.digest import months_so_far
from admob_pipeline.answers.explain import Explainer
from admob_pipeline.common.periods import Period, month_of
from admob_pipeline.warehouse import Warehouse
from benchmarks import studios
from benchmarks.harness import print_header, print_row
from benchmarks.studio_marts import values_of, write_studios
from benchmarks.studios import DAYS, FIRST_JUDGED, Planted, Studio

ORDINARY = "ordinary"
PLANTS = {
    "decline": studios.plant_decline,
    "network": studios.plant_dead_network,
    "rate": studios.plant_rate_change,
    "period": studios.plant_bad_period,
}
COPIES = {"decline": 4, "network": 2, "rate": 2, "period": 2}  # of each studio
RATE_NAMES = {"match_rate": "match rate", "show_rate": "show rate", "ctr": "CTR"}
QUIET_DAYS = 14  # The webhook posts a key again only after it has been absent for this long.

Outcomes = Iterator[tuple[str, float]]  # What was measured, and its value. True counts as 1.


def alerts(explainer: Explainer, account: str, day: date) -> list[Finding]:
    return list(alerts_on(explainer, day, [account]))


def named(account: str, planted: Planted) -> dict[str, str]:
    values = values_of(account, planted.studio)
    return {axis: values[axis][place] for axis, place in planted.where.items()}


def judge_ordinary_days(explainer: Explainer, studio: Studio) -> Outcomes:
    last_seen: dict[str, int] = {}
    for index in range(FIRST_JUDGED, DAYS):
        standing = alerts(explainer, ORDINARY, studio.day(index))
        posted = [each.code for each in standing if index - last_seen.get(each.key, -QUIET_DAYS) > QUIET_DAYS]
        last_seen |= {each.key: index for each in standing}
        yield "Ordinary days: alerts posted a day", len(posted)
        for code in ("revenue_drop", "slow_decline", "ad_source_drop", "rate_change"):
            yield f"Ordinary days: `{code}` posted a day", posted.count(code)


def judge_decline(explainer: Explainer, account: str, planted: Planted) -> Outcomes:
    """It counts as found only if the planted app is named, or the account if it was planted there."""
    app_id, studio = named(account, planted).get("app_id"), planted.studio

    def found_after(days: int) -> list[Decline]:
        declines = declines_on(explainer.session, studio.day(planted.first + days - 1), [account], explainer.names)
        return [each for each in declines if each.app_id == app_id]

    is_found = any(found_after(days) for days in range(21, 9, -1))  # The likeliest day first, to save time.
    yield "`slow_decline`: found within 21 days", is_found
    yield f"`slow_decline`: found, of those in {planted.measure}", is_found
    if planted.size < 0.0125:
        yield "`slow_decline`: found, of those under 1.25% a day", is_found
    at_the_end = found_after(planted.days)
    yield "`slow_decline`: stands after six weeks", bool(at_the_end)
    for each in at_the_end:
        yield "`slow_decline`: error of its start by then, days", abs((each.began - studio.day(planted.first - 1)).days)


def judge_sudden(explainer: Explainer, account: str, planted: Planted, code: str) -> Outcomes:
    words = [*named(account, planted).values(), RATE_NAMES.get(planted.measure, "")]
    days = (planted.studio.day(planted.first + days) for days in range(3))
    messages = (each.message for day in days for each in alerts(explainer, account, day) if each.code == code)
    yield f"`{code}`: found within 3 days", any(all(word in message for word in words) for message in messages)


def judge_period(explainer: Explainer, account: str, planted: Planted) -> Outcomes:
    period = Period.ending(planted.studio.day(planted.first + planted.days - 1), planted.days)
    causes = explainer.periods(period, period.same_weekdays_before(), account).causes
    where = dict(causes[0].where) if causes else {}
    if ad_unit_id := where.pop("ad_unit_id", None):  # An app has one ad unit of each format.
        where["app_id"], where["format"] = ad_unit_id.split("/")
    is_first = where == named(account, planted)
    yield "Periods: the planted slice is named first", is_first
    yield f"Periods: named first, of those of {planted.days:2} days", is_first
    if is_first:
        is_price = abs(causes[0].price_micros) > abs(causes[0].volume_micros)
        yield "Periods: volume or price is right, if named", is_price == (planted.measure == "price")
    ordinary = explainer.periods(period, period.same_weekdays_before(), ORDINARY).causes
    yield "Periods: something stands out, with nothing planted", any(cause.stands_out for cause in ordinary)


def judge_forecasts(explainer: Explainer, studio: Studio) -> Outcomes:
    """On the first ten days of each month that lies within the judged days."""
    rows = explainer.session.query(
        "select date_day, sum(estimated_earnings_micros) as micros from admob_marts.admob__detail"
        " where publisher_id = %s group by date_day",
        ORDINARY,
    )
    earned = {row["date_day"]: int(row["micros"]) for row in rows}
    foreseeable = {studio.day(index): micros for index, micros in enumerate(studio.foreseeable)}
    for day in map(studio.day, range(FIRST_JUDGED, DAYS)):
        month = month_of(day).days()
        if day.day > 10 or month[-1] not in earned:
            continue
        [found] = months_so_far(explainer.session, day, ORDINARY)
        total, so_far = sum(earned[each] for each in month), sum(earned[each] for each in month[: day.day])
        guesses = {
            "the digest's": found.forecast_micros,
            "the daily mean times the days": so_far / day.day * len(month),
            "knowing all growth, seasons and weekdays": so_far + sum(foreseeable[each] for each in month[day.day :]),
        }
        for name, guess in guesses.items():
            yield f"Forecast: error of {name}", abs(guess / total - 1)
        yield "Forecast: the 80% range holds", found.low_micros <= total <= found.high_micros


def judge(seed: int, path: Path, parts: list[str]) -> Outcomes:
    studio = studios.make_studio(np.random.default_rng(seed))
    planted = {
        f"{kind}-{copy}": plant(studio, np.random.default_rng([seed, number, copy]))
        for number, (kind, plant) in enumerate(PLANTS.items())
        for copy in range(COPIES[kind])
        if kind in parts
    }
    accounts = {ORDINARY: studio} | {account: each.studio for account, each in planted.items()}
    write_studios(path, accounts, np.random.default_rng(seed))
    with Warehouse.parse(path).connect(read_only=True) as session:
        explainer = Explainer(session)
        if "ordinary" in parts:
            yield from judge_ordinary_days(explainer, studio)
        if "forecast" in parts:
            yield from judge_forecasts(explainer, studio)
        for account, each in planted.items():
            match account.partition("-")[0]:
                case "decline":
                    yield from judge_decline(explainer, account, each)
                case "network":
                    yield from judge_sudden(explainer, account, each, "ad_source_drop")
                case "rate":
                    yield from judge_sudden(explainer, account, each, "rate_change")
                case "period":
                    yield from judge_period(explainer, account, each)


def main() -> None:
    every_part = ["ordinary", "forecast", *PLANTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--seeds", type=int, default=80)
    parser.add_argument("--parts", nargs="+", choices=every_part, default=every_part)
    options = parser.parse_args()
    results = defaultdict(list)
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        with TemporaryDirectory() as folder:
            for what, value in judge(seed, Path(folder, "marts.duckdb"), options.parts):
                results[what].append(value)
    print_header("What", "Cases", "Sum", "Mean", "Median")
    for what, values in sorted(results.items()):
        print_row(what, len(values), f"{sum(values):.4g}", f"{fmean(values):.4f}", f"{median(values):.3g}")


if __name__ == "__main__":
    main()
