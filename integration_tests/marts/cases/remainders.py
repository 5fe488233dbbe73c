"""Days whose rows fall short of AdMob's total, or exceed it. They are the same in every build."""

from integration_tests.marts.raw import APRIL_3, RECEIPTS, days, placed, read, synced, totals_of, with_remainder

# Of a total of 7,000,000 micros. The second row's country is unknown.
ATTRIBUTED, REMAINDER = {"a/US/x": 1_000_000, "a//y": 2_000_000}, 4_000_000


def short_day(account, day, micros=REMAINDER, is_remainder=True):
    return with_remainder(read(account, day, APRIL_3, ATTRIBUTED), micros, is_remainder=is_remainder)


def short_detail(account, **remainder):
    """Two days for which daily_totals knows every app."""
    detail = placed(short_day(account, 1, **remainder)) + placed(short_day(account, 2, **remainder))
    return synced(account, [1, 2], detail=detail, totals=totals_of(days(account, [1, 2])), status="differs")


def no_detail(account):
    remainder = short_day(account, 1, 7_000_000)[-1] | {"day_row_count": 1}
    return synced(account, [1], detail=placed([remainder]), totals=totals_of(days(account, [1])), status="differs")


def short_totals(account):
    return synced(account, [1], detail=placed(short_day(account, 1)), status="differs")


def rejected_without_app(account):
    [rejected] = read(account, 1, APRIL_3, {"/US/x": 3}, app_id=None, app_name=None, validation_error="No APP")
    detail = placed(with_remainder([rejected], REMAINDER, is_remainder=True))
    return synced(account, [1], detail=detail, totals=[]) | {"report_days": []}


def over(account, micros_by_day, totals_remainder=None):
    """The detail's remainders have either sign. daily_totals has one only where it is given."""
    detail, whole = [], []
    for day, micros in micros_by_day.items():
        rows = read(account, day, APRIL_3, ATTRIBUTED)
        detail += placed(with_remainder(rows, micros, is_remainder=True, impressions=-500, clicks=-5))
        by_app = read(account, day, APRIL_3, {"a/US/x": 3_000_000 + micros - (totals_remainder or 0)})
        whole += placed(with_remainder(by_app, totals_remainder, is_remainder=True) if totals_remainder else by_app)
    return synced(account, micros_by_day, detail=detail, totals=whole, status="differs")


def sent():
    yield short_detail("marked")
    yield short_detail("unmarked", is_remainder=None)
    yield with_true_totals(short_detail("wrong remainder", micros=1))
    yield no_detail("no detail")
    yield short_totals("short totals")
    yield rejected_without_app("rejected without an app")
    yield over("over", {1: -27_000})
    yield over("over and short", {1: -27_000, 2: 5_000})
    yield over("over in both streams", {1: -27_000}, totals_remainder=-9_000)
    yield over("over in detail, short by app", {1: -27_000}, totals_remainder=9_000)


def with_true_totals(tables):
    """The receipts give AdMob's total, and say that the rows add up to it."""
    total = {"total_earnings_micros": 7_000_000, "estimated_earnings_micros": 7_000_000}
    return tables | {RECEIPTS: [receipt | total for receipt in tables[RECEIPTS]]}
