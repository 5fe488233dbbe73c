"""`revenue_drop`: an app, an account or the whole studio is far under its norm."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from dateutil.relativedelta import relativedelta

from admob_pipeline.answers.alerts.alert import Alert, pointer_to
from admob_pipeline.answers.explain import Explainer, Figure, volume_and_price
from admob_pipeline.answers.falls import LEAST_LOSS, Fall, Falls, Revenue, describe_days
from admob_pipeline.answers.studio import Studio, as_studio
from admob_pipeline.common.money import format_money
from admob_pipeline.common.periods import Period
from admob_pipeline.marts.days import last_finished_day, mart
from admob_pipeline.marts.norms import ACCOUNT, AD_SOURCE, APP, Norm, read_norms, select_norms
from admob_pipeline.warehouse import Session

APP_DAYS = 366  # How far back `unusual_days` looks for apps.


def revenue_drops(studio: Studio, explainer: Explainer, threshold: float) -> Iterator[Alert]:
    for fall in Falls(studio, Revenue(threshold)).standing():
        day = fall.days[-1]
        command = f"admob explain {day}"
        if fall.publisher_id:
            command += f" --app {fall.app_id}" if fall.app_id else f" --account {fall.publisher_id}"
        sentences = _own(fall, studio, explainer) if fall.publisher_id else _shared(fall, explainer.session)
        yield Alert(
            "revenue_drop",
            " ".join([*sentences, *_first_cause(fall, explainer)]) + pointer_to(command),
            key=f"revenue_drop/{fall.key}",
            day=day,
            publisher_id=fall.publisher_id,
            app_id=fall.app_id,
            command=command,
        )


def unusual_days(session: Session) -> list[Norm]:
    """The days on which an account was as far from its norm as raises this alert, either way, or an app raised it."""
    measure, last_day = Revenue(), last_finished_day(session)
    if last_day is None:
        return []
    drop = "(usual_earnings_micros - estimated_earnings_micros)"
    is_judged = "level = %s and is_reliable and usual_earnings_micros > 0"
    of_accounts = select_norms(
        session, f"{is_judged} and abs({drop}) >= usual_earnings_micros * %s", ACCOUNT, measure.threshold
    )
    # Only the days on which some app is far enough under its norm are read, and judged beside the studio.
    candidates = f"""
        select apps.date_day
        from (
            select date_day, publisher_id, {drop} as drop_micros from {mart("norms")}
            where {is_judged} and date_day > %s and {drop} >= usual_earnings_micros * %s
        ) as apps
        join {mart("norms")} as accounts
            on accounts.level = %s and accounts.publisher_id = apps.publisher_id and accounts.date_day = apps.date_day
        where apps.drop_micros >= accounts.usual_earnings_micros * %s
    """
    values = (AD_SOURCE, APP, last_day - timedelta(APP_DAYS), measure.threshold, ACCOUNT, LEAST_LOSS)
    rows = select_norms(session, f"level <> %s and date_day in ({candidates})", *values)
    of_apps = []
    studio = as_studio(rows)
    for day in sorted({row.date_day for row in rows}):
        fallen = Falls(studio.during(Period(day, day)), measure).on(day).fallen
        of_apps += [row for row in fallen.values() if row.app_id]
    return sorted(of_accounts + of_apps, key=lambda row: row.date_day)


def _own(fall: Fall, studio: Studio, explainer: Explainer) -> Iterator[str]:
    last = fall.rows[-1]
    apps = [fall.app_id] if fall.app_id else list(studio.accounts[last.publisher_id][last.date_day].apps)
    name = explainer.names.app(apps[0]) if len(apps) == 1 else f"The account {last.publisher_id}"
    yield f"{name} earned {_against_usual(fall.rows, when=f' {describe_days(fall.days)}')}."
    if fall.app_id and (unattributed := sum(row.unattributed_micros for row in fall.rows)) > 0:
        yield f"{format_money(unattributed, last.currency_code)} is unattributed, which doesn't account for it."


def _shared(fall: Fall, session: Session) -> Iterator[str]:
    yield f"Revenue fell {1 - _level(fall.rows):.0%} {fall.across} {describe_days(fall.days)}."
    year = relativedelta(years=1)
    accounts = {row.publisher_id for row in fall.rows}
    rows = read_norms(session, Period(fall.days[0] - year, fall.days[-1] - year), ACCOUNT, accounts)
    if last_year := [row for row in rows if row.is_reliable and row.usual_earnings_micros > 0]:
        change = _level(last_year) - 1
        yield f"A year before, it {'fell' if change < 0 else 'rose'} {abs(change):.0%}."
    for rows in _by_currency(fall.rows):
        yield f"In {rows[0].currency_code} it came to {_against_usual(rows)}."


def _first_cause(fall: Fall, explainer: Explainer) -> Iterator[str]:
    """Only one that makes most of the drop, and says more than the alert has."""
    found = explainer.day(fall.days[-1], fall.publisher_id, fall.app_id)
    changes = {total.currency_code: total.change_micros for total in found.totals}
    for cause in found.causes:
        is_narrower = bool(set(cause.where) - {"publisher_id", "app_id"})
        if cause.stands_out and is_narrower and cause.change_micros <= changes[cause.currency_code] / 2 < 0:
            when = f" on {found.day}" if len(fall.days) > 1 else ""
            yield f"First cause{when}: {cause.text}."
            return


def _against_usual(rows: Sequence[Norm], when: str = "") -> str:
    """Such as "$167, 92% under its usual $1,986; impressions fell 92%, eCPM fell 2%"."""
    micros, currency_code = _micros(rows), rows[0].currency_code
    impressions = Figure(sum(row.usual_impressions for row in rows), sum(row.impressions for row in rows))
    return (
        f"{format_money(micros.actual, currency_code)}{when}, {abs(micros.change) / micros.usual:.0%}"
        f" {'under' if micros.change < 0 else 'over'} its usual {format_money(micros.usual, currency_code)};"
        f" {volume_and_price(micros, impressions)}"
    )


def _level(rows: Sequence[Norm]) -> float:
    """Currencies can't be added, so each counts by its usual impressions."""
    weighted, weights = 0.0, 0
    for of_currency in _by_currency(rows):
        micros, weight = _micros(of_currency), sum(row.usual_impressions for row in of_currency)
        weighted += weight * micros.actual / micros.usual
        weights += weight
    return weighted / weights


def _micros(rows: Sequence[Norm]) -> Figure:
    return Figure(sum(row.usual_earnings_micros for row in rows), sum(row.estimated_earnings_micros for row in rows))


def _by_currency(rows: Sequence[Norm]) -> list[list[Norm]]:
    return [[row for row in rows if row.currency_code == code] for code in sorted({row.currency_code for row in rows})]
