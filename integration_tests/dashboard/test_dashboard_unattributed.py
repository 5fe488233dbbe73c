"""Every table totals the headline, whatever AdMob's rows lack of its totals or have beyond them."""

import pytest

from integration_tests.dashboard import variants
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import (
    DECEMBER,
    NO_ROWS,
    NOTHING,
    POUNDS,
    ROWS_OVER,
    ROWS_SHORT,
    day,
    days_ago,
    money,
    total,
    written,
)

DETAIL = ("ad-units", "ad-sources", "countries", "waterfall")
# The days, and the shares of the account's total that its apps' totals and its detail come to on them.
GAPS = pytest.mark.parametrize(
    ("days", "of_apps", "of_detail"),
    [(days_ago(*ROWS_SHORT), 0.99, 0.99 * 0.98), (days_ago(*ROWS_OVER), 1.004, 1.004 * 1.005)],
    ids=["rows are short", "rows are over"],
)


def in_pounds(dashboard, start, end, app=None):
    return dashboard.follow(f"currency=GBP&period=custom&from={start}&to={end}" + (f"&app={app}" if app else ""))


def nearly(amount):
    """The sandbox rounds each row."""
    return pytest.approx(amount, abs=200)


def assert_totals_the_headline(dashboard, section):
    earned, _, before = map(float, dashboard.headline("Revenue"))
    rows, whole = dashboard.all_rows(section), dashboard.total(section)
    assert sum(micros(row["Revenue"]) for row in rows) == micros(whole["Revenue"]) == round(earned * 1e6)
    if section != "profit":
        assert sum(micros(row["Change"]) for row in rows) == micros(whole["Change"]) == round((earned - before) * 1e6)
    if "Share" in whole:
        assert sum(float(row["Share"]) for row in rows) == pytest.approx(1)
        counted = [row for row in rows if row["Impressions"] != NOTHING]
        assert sum(int(row["Impressions"]) for row in counted) == int(dashboard.headline("Impressions")[0])


@GAPS
def test_money_without_an_app_and_money_without_detail_have_a_name_each(dashboard, studio, days, of_apps, of_detail):
    earned = total(studio, publisher_id=POUNDS, **days)
    in_pounds(dashboard, **days)
    assert micros(dashboard.headline("Revenue")[0]) == earned
    assert sum(dashboard.chart()["This period"].values()) == pytest.approx(earned / 1e6)
    for sections, name, share in ((("apps", "profit"), "No app", of_apps), (DETAIL, "Unattributed", of_detail)):
        for section in sections:
            assert_totals_the_headline(dashboard, section)
            amounts = dashboard.amounts(section)
            assert {"No app", "Unattributed", "Difference from totals"} & {*amounts} == {name}
            assert amounts[name] == nearly(earned * (1 - share))
            assert f'"{name}" is AdMob\'s total' in dashboard.text(section)

    no_app = dashboard.amounts("apps")["No app"]
    wording = "includes {} that AdMob attributes to no app" if no_app > 0 else "is {} less than its apps add up to"
    assert wording.format(money(abs(no_app), "£")) in dashboard.text("comparison")
    [gap] = [row for row in dashboard.rows("ad-sources") if row["title"] == "Unattributed"]
    assert (gap["eCPM"], gap["eCPM change"], gap["Match rate"]) == (NOTHING,) * 3


@GAPS
def test_one_apps_tables_have_a_row_for_its_own_gap(dashboard, studio, days, of_apps, of_detail):
    app = studio.apps(POUNDS)[0].app_id
    earned = total(studio, app=app, publisher_id=POUNDS, **days)
    in_pounds(dashboard, **days, app=app)
    assert micros(dashboard.headline("Revenue")[0]) == nearly(earned * of_apps)
    for section in DETAIL:
        assert_totals_the_headline(dashboard, section)
        assert dashboard.amounts(section)["Unattributed"] == nearly(earned * (of_apps - of_detail))


@pytest.mark.full
def test_the_close_has_the_same_two_amounts_as_the_tables(dashboard, studio):
    in_pounds(dashboard, **DECEMBER)
    [december] = [row for row in dashboard.rows("close") if row["title"] == "December 2026"]
    assert micros(december["Revenue"]) == total(studio, publisher_id=POUNDS, **DECEMBER)
    assert micros(december["No app"]) == dashboard.amounts("apps")["No app"]
    assert micros(december["Unattributed"]) == dashboard.amounts("countries")["Unattributed"]
    assert "Unattributed" in dashboard.amounts("line-types")
    assert dashboard.page.locator("#app option").count() == 1 + len(studio.apps(POUNDS))


def test_an_app_whose_day_is_all_unattributed_is_told_so_beside_every_figure(dashboard, studio):
    app, bare_day = studio.apps(POUNDS)[0].app_id, days_ago(NO_ROWS, NO_ROWS)
    amount = money(total(studio, publisher_id=POUNDS, **bare_day), "£")
    remark = f"the account also has {amount} that AdMob attributes to no app"
    in_pounds(dashboard, **bare_day, app=app)
    assert list(map(float, dashboard.headline("Revenue")[:2])) == [0, -1]
    assert float(dashboard.total("profit")["Profit"]) < 0
    for section in ("comparison", "apps", *DETAIL, "profit"):
        assert f"For {written(day(NO_ROWS))}, {remark}" in dashboard.text(section)
    assert remark in dashboard.tip(day(NO_ROWS))
    for section in ("close", "month"):
        assert "attributes to no app" in dashboard.text(section)

    in_pounds(dashboard, **days_ago(NO_ROWS - 7, NO_ROWS - 7), app=app)  # It is now the day to compare with.
    assert f"For {written(day(NO_ROWS))}, {remark}" in dashboard.text("comparison")


@pytest.mark.full
def test_detail_that_is_behind_or_ahead_is_not_called_unattributed(behind, variant, studio):
    behind.pick(Period="Last 7 days")
    for section in DETAIL:
        assert behind.amounts(section)["Difference from totals"] == total(studio, **days_ago(3))
        assert (
            sum(micros(row["Revenue"]) for row in behind.rows(section))
            == micros(behind.total(section)["Revenue"])
            == total(studio, **days_ago(7))
        )

    ahead = variant(variants.unusual).follow("period=last-7")
    assert ahead.amounts("countries")["Difference from totals"] == -7 * 10_000
    assert_totals_the_headline(ahead, "countries")
    assert "Difference from totals" not in ahead.text("ad-units")


@pytest.mark.full
def test_unattributed_revenue_is_not_lost_in_other(dashboard, variant):
    whole = dashboard.follow("currency=GBP").amounts("waterfall")
    folded = variant(variants.joined).follow("currency=GBP").amounts("waterfall")
    assert "Other" in folded
    assert folded["Unattributed"] == whole["Unattributed"]
