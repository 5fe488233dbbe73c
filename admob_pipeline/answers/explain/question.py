"""`admob explain`, from its options as a user gives them."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from statistics import fmean

from admob_pipeline.answers.declines import Decline, find_declines
from admob_pipeline.answers.explain.explainer import Explainer
from admob_pipeline.answers.explain.explanation import Explanation, Total
from admob_pipeline.answers.explain.search import LEAST_SHARE
from admob_pipeline.answers.studio import HISTORY_DAYS, read_studio
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import Period, compared_with, parse_months
from admob_pipeline.marts import find_app, last_finished_day, open_marts
from admob_pipeline.marts.days import find_account, parse_account_day
from admob_pipeline.marts.norms import NORM_MARTS
from admob_pipeline.warehouse import Warehouse

MOST_DAYS = 3660
LEAST_SHARE_OF_CHANGE = 0.25  # A slow decline that accounts for less of a change doesn't bear on it.


def explain_revenue(
    warehouse: Warehouse,
    day: str | None = None,
    *,
    month: str | None = None,
    start: str | None = None,
    end: str | None = None,
    last: int | None = None,
    against: str | None = None,
    account: str | None = None,
    app: str | None = None,
) -> Explanation:
    """`start` and `end` are the command's --from and --to. With no totals in the result, its notes say why."""
    _check_options(day, month, start, end, last)
    with open_marts(warehouse, *NORM_MARTS) as session:
        explainer = Explainer(session)
        publisher_id, app_id = _scope(explainer, account, app)
        latest = last_finished_day(session, publisher_id)
        if latest is None:
            of = f" of {publisher_id}" if publisher_id else ""
            return Explanation(None, notes=[f"The marts hold no finished day{of}. Run `admob sync` first."])

        read_day = partial(parse_account_day, session, publisher_id=publisher_id)
        if month is not None:
            asked = parse_months(month)
        elif start is not None:
            first = read_day(start)
            asked = Period(first, max(first, latest) if end is None else read_day(end))
        else:
            asked = Period.ending(latest if day is None else read_day(day), last or 1)
        period = asked.until(latest)

        if all(option is None for option in (month, start, last, against)):
            found = explainer.day(period.last, publisher_id, app_id)
        else:
            # The last 31 days are no calendar month, even on the day when they happen to be one.
            if last is not None and against is None:
                other = period.same_weekdays_before()
            else:
                other = compared_with(asked, against, until=latest, read_day=read_day)
            if max(len(period), len(other)) > MOST_DAYS:
                raise AdmobError(f"A period can have at most {MOST_DAYS:,} days.")
            found = explainer.periods(period, other, publisher_id, app_id)
            found.notes.extend(_notes_on_periods(found, asked, period, other))
        found.notes.extend(_declines_that_bear(explainer, found, period, app_id))
        if app_id and any(cause.change_micros < 0 for cause in found.causes):
            found.notes.append(_about_versions(found, period, app_id))
    return found


def _check_options(day: str | None, month: str | None, start: str | None, end: str | None, last: int | None) -> None:
    if end is not None and start is None:
        raise AdmobError("--to needs --from.")
    if sum(option is not None for option in (day, month, start, last)) > 1:
        raise AdmobError("Give only one of a day, --month, --from and --last.")
    if last is not None and not 1 <= last <= MOST_DAYS:
        raise AdmobError(f"--last takes 1 to {MOST_DAYS:,} days.")


def _scope(explainer: Explainer, account: str | None, app: str | None) -> tuple[str | None, str | None]:
    """The ids of the account and the app, as far as they were chosen."""
    publisher_id = None if account is None else find_account(account, explainer.accounts)
    if app is None:
        return publisher_id, None
    found = find_app(app, [each for each in explainer.names.apps.values() if publisher_id in (None, each.publisher_id)])
    return found.publisher_id, found.app_id


def _notes_on_periods(found: Explanation, asked: Period, period: Period, other: Period) -> Iterator[str]:
    if period != asked:
        yield f"The days after {period.last} aren't finished, and are left out."
    if found.totals and len(period) != len(other):
        yield (
            f"The periods have {len(period)} and {len(other)} days, so they are compared by the day."
            f" Each cause's amount is for {len(period)}."
        )


def _declines_that_bear(explainer: Explainer, found: Explanation, period: Period, app_id: str | None) -> Iterator[str]:
    totals = {account: total for total in found.totals for account in total.publisher_ids}
    if not totals:
        return
    studio = read_studio(explainer.session, Period.ending(period.last, HISTORY_DAYS), totals)
    for decline in find_declines(studio, explainer.names):
        if app_id in (None, decline.app_id) and _bears_on(decline, totals[decline.publisher_id], period):
            yield decline.text


def _bears_on(decline: Decline, total: Total, period: Period) -> bool:
    """Whether it made a real part of the total's change. Its daily cost is taken to have grown evenly."""

    def mean_cost(days: Sequence[date]) -> float:
        length = (period.last - decline.began).days
        return decline.daily_cost_micros * fmean(min(1, max(0, (day - decline.began).days / length)) for day in days)

    loss = (mean_cost(period.days()) - mean_cost(total.compared_with)) * len(period)
    return loss >= max(LEAST_SHARE * total.norm_micros, LEAST_SHARE_OF_CHANGE * abs(total.change_micros))


def _about_versions(found: Explanation, period: Period, app_id: str) -> str:
    against = found.against or Period.ending(found.totals[0].compared_with[-1], 1)
    return (
        "The marts have no app versions, so a bad release can look like any of these causes. To see versions, run"
        f" `admob report --by app_version_name --filter app={app_id}"
        f" --from {period.first} --to {period.last} --against {against.first}..{against.last}`."
    )
