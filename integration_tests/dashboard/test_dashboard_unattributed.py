"""Revenue that is in AdMob's total and in none of its rows is named wherever it is part of a total."""

from datetime import UTC, datetime

import pytest

from admob_pipeline.dashboard import series
from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Sandbox
from admob_sandbox.google_ads import stand_in_config
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import accounts, day, days_ago, dollars, sync, total

SHORT_BY, DAYS = 0.002, 10
DETAIL = ("ad-units", "ad-sources", "countries", "waterfall")


@pytest.fixture(scope="module")
def short_studio(tmp_path_factory):
    """Every report's rows are a little short: too little to rank among the first rows of a table."""
    now, database = datetime.now(UTC), tmp_path_factory.mktemp("unattributed") / "admob.duckdb"
    with Sandbox(accounts(now)[:1], clock=lambda: now) as sandbox:
        sandbox.shorten_detail(SHORT_BY)
        start_date = str(day(sandbox, DAYS))
        sync(sandbox, database, start_date=start_date, google_ads=stand_in_config(sandbox, start_date=start_date))
        yield sandbox, Warehouse.parse(database)


def unattributed(dashboard, section):
    [row] = [row for row in dashboard.rows(section) if row["title"] == "Unattributed"]
    return micros(row["Revenue"])


def test_every_total_is_admobs_and_says_how_much_of_it_is_unattributed(short_studio, dashboard_of):
    sandbox, warehouse = short_studio
    dashboard, earned = dashboard_of(warehouse), total(sandbox, **days_ago(sandbox, DAYS))
    for section in ("apps", *DETAIL, "profit"):
        assert micros(dashboard.total(section)["Revenue"]) == earned
        assert unattributed(dashboard, section) == pytest.approx(earned * SHORT_BY, rel=0.01)
        assert "in none of its rows" in dashboard.text(section)
    assert f"includes {dollars(unattributed(dashboard, 'apps'))} that AdMob" in dashboard.text("comparison")
    assert unattributed(dashboard, "line-types") > 0
    close = dashboard.total("close")
    assert micros(close["Revenue"]) == total(sandbox, **days_ago(sandbox, DAYS, 0))
    assert micros(close["Unattributed"]) == pytest.approx(micros(close["Revenue"]) * SHORT_BY, rel=0.01)
    assert "Unknown country" in [row["title"] for row in dashboard.all_rows("countries")]


def test_it_is_no_app_and_is_not_lost_in_other(short_studio, dashboard_of, monkeypatch):
    sandbox, warehouse = short_studio
    monkeypatch.setattr(series, "MOST_POINTS", 20)
    dashboard = dashboard_of(warehouse)
    amount = unattributed(dashboard, "countries")
    assert amount == pytest.approx(total(sandbox, **days_ago(sandbox, DAYS)) * SHORT_BY, rel=0.01)
    assert dashboard.rows("countries")[-1]["title"] == "Other"
    assert dashboard.page.locator("#app option").count() == 1 + len(sandbox.apps())

    dashboard.pick(App=sandbox.apps()[0].app_id)
    assert "Unattributed" not in [row["title"] for row in dashboard.rows("countries")]
    assert f"The account also has {dollars(amount)} unattributed" in dashboard.text("countries")
