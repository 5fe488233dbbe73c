"""The accounts that the dashboard's tests sync, and ways to change what a warehouse holds of them."""

import json
import shlex
import sys
from datetime import timedelta

import pytest

from admob_sandbox import Account, google_ads
from integration_tests.pipeline import running

DOLLARS, EUROS, YEN = "pub-1000000000000001", "pub-1000000000000002", "pub-1000000000000003"
HISTORY_DAYS, EURO_HISTORY_DAYS, DORMANT_DAYS, RESTATED_DAYS_AGO = 70, 20, 5, 20
GOOGLE_ADS_DAYS = 110  # As with default settings, it reaches further back than AdMob.
SCRIPT = "<script>alert(1)</script>"
MARKUP = '</script><!-- <a href="x"><b>%{y}</b></a> &amp; {{ 1 + 1 }} <img src=x onerror=alert(2)>'
APP_NAMES = (SCRIPT, MARKUP, "Namesake", "Namesake", "Namesake")


def accounts(now):
    """It is about noon in their zone, so today has revenue and doesn't end during the tests."""
    zone = f"Etc/GMT{now.hour - 12:+d}"
    return [
        Account(DOLLARS, zone, rows_per_day=80, history_days=HISTORY_DAYS, apps=5, app_names=APP_NAMES),
        Account(EUROS, zone, "EUR", rows_per_day=10, history_days=EURO_HISTORY_DAYS, apps=2),
        Account(YEN, zone, "JPY", rows_per_day=10, history_days=15, apps=1, has_incident=False),
    ]


def sync(sandbox, database, *options, google_ads=None, exit_code=0, **settings):
    """The real command. `google_ads` is the stand-in's config."""
    if google_ads is not None:
        path = database.with_name("ads.json")
        path.write_text(json.dumps(google_ads))
        stand_in = shlex.join([sys.executable, "-m", "admob_sandbox.google_ads"])
        options = (f"--google-ads-config={path}", f"--google-ads-command={stand_in}", *options)
    config = sandbox.config(**{"start_date": str(day(sandbox, HISTORY_DAYS))} | settings)
    # On some dates an app with so few rows loses a third of its revenue by chance.
    options = ("--streams=apps,daily_totals,mediation_reports", "--drop-percent=90", *options)
    with pytest.MonkeyPatch.context() as patch:
        running.run_connector_here(patch)
        result = running.sync(config, database, *options)
    assert result.returncode == exit_code, result.stderr


def marts_with(warehouse, column):
    rows = warehouse.query(
        "select table_name from duckdb_columns() semi join duckdb_tables() using (table_oid)"
        " where schema_name = 'admob_marts' and column_name = %s",
        column,
    )
    return [f"admob_marts.{row['table_name']}" for row in rows]


def count_in_dollars(warehouse, publisher_id):
    """Makes a second account of the first one's currency, with its amounts as they are."""
    for mart in {*marts_with(warehouse, "currency_code")} & {*marts_with(warehouse, "publisher_id")}:
        warehouse.execute(f"update {mart} set currency_code = 'USD' where publisher_id = %s", publisher_id)


def forget(warehouse, condition):
    """As if these days of accounts had never been read."""
    for mart in {*marts_with(warehouse, "date_day")} & {*marts_with(warehouse, "publisher_id")}:
        warehouse.execute(f"delete from {mart} where {condition}")


def day(sandbox, ago):
    return sandbox.today() - timedelta(ago)


def written(date):
    """As the page writes a day."""
    return f"{date:%b} {date.day}, {date.year}"


def days_ago(sandbox, first, last=1):
    """A range for `totals`, by default up to yesterday."""
    return {"start": sandbox.today() - timedelta(first), "end": sandbox.today() - timedelta(last)}


def dollars(micros):
    """As the page writes them."""
    return f"${(micros + 5000) // 10_000 / 100:,.2f}"


def spent(config, is_counted, start, end):
    """The stand-in's cost in micros, for the facts that `is_counted` accepts."""
    costs = google_ads.totals(config, lambda fact: "all" if start <= fact.day <= end and is_counted(fact) else None)
    return sum(costs.values())


def total(sandbox, metric="ESTIMATED_EARNINGS", app=None, **where):
    amounts = sandbox.totals(by=("APP",), metric=metric, **where)
    return sum(amount for (app_id,), amount in amounts.items() if app in (None, app_id))
