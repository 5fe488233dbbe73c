"""The answers on marts that `admob sync` built, for three accounts in three currencies.

DuckDB holds each account in its own currency, and Postgres holds all of them in euros. Between two syncs, AdMob
restates a day of a closed month, and one app collapses.
"""

import json
import shutil
from collections import Counter
from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal
from types import SimpleNamespace

import openpyxl
import pytest

from admob_pipeline.common.periods import parse_months
from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account
from integration_tests.monitoring.support import webhook_server
from integration_tests.pipeline.running import admob, run_connector_here, still_sandbox

SMALL = {"rows_per_day": 24, "history_days": 70, "apps": 3, "has_incident": False}
ACCOUNTS = [
    Account("pub-1000000000000001", app_names=["=SUM(A1)", "<r>&</r>"], **SMALL),
    Account("pub-2000000000000002", "Europe/Berlin", "EUR", **SMALL),
    Account("pub-3000000000000003", "Asia/Tokyo", "JPY", **SMALL),
]
FIRST = ACCOUNTS[0]
APP = FIRST.app_list()[0].app_id
STEPS = {"USD": Decimal("0.01"), "EUR": Decimal("0.01"), "JPY": Decimal(1)}


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def synced(request, tmp_path_factory):
    folder, is_duckdb = tmp_path_factory.mktemp("synced"), request.param == "duckdb"
    destination = folder / "admob.duckdb" if is_duckdb else request.getfixturevalue("new_postgres_database")()
    currency = None if is_duckdb else "EUR"
    with still_sandbox(*ACCOUNTS) as sandbox, webhook_server() as webhook, pytest.MonkeyPatch.context() as patch:
        run_connector_here(patch)
        month = f"{sandbox.today() - timedelta(34):%Y-%m}"
        restated, dropped = parse_months(month).first + timedelta(9), sandbox.today() - timedelta(3)
        (folder / "config.json").write_text(json.dumps(sandbox.config(initial_sync_days=70, currency_code=currency)))

        def run(*arguments):
            return admob(*arguments, "--destination", destination)

        def sync(*options):
            # So small an app can lose a third of a day by chance.
            options += ("--drop-percent", 55, "--streams", "apps,daily_totals,mediation_reports")
            outcome = run("sync", "--config", folder / "config.json", "--webhook", webhook.url, *options)
            assert outcome.returncode == 0, outcome

        sync()
        before = sandbox.totals(by=("DATE", "APP", "AD_SOURCE"), start=restated, end=restated)
        sandbox.restate(restated, scale=1.25)
        sandbox.plant_incident(dropped, {"APP": APP}, volume=0.25)
        sync()
        sync("--no-transform")
    return SimpleNamespace(**locals())


@pytest.fixture(scope="module")
def book(synced):
    outcome = synced.run("close", synced.month, "--output", synced.folder / "close.xlsx")
    assert outcome.stdout.startswith(f"{synced.month} is final."), outcome
    return openpyxl.load_workbook(synced.folder / "close.xlsx")


def table(sheet):
    """The rows under the header, and the totals under them."""
    header, *rows = [[cell.value for cell in row] for row in sheet[sheet.auto_filter.ref]]
    below = sheet.iter_rows(min_row=sheet[sheet.auto_filter.ref][-1][0].row + 2, values_only=True)
    exact = lambda row: (Decimal(str(value)) if isinstance(value, float) else value for value in row)  # noqa: E731
    return ([dict(zip(header, exact(row), strict=True)) for row in part] for part in (rows, below))


def sums(rows, key, amount="Earnings"):
    totals = Counter()
    for row in rows:
        totals[row[key]] += row[amount]
    return dict(totals)


def from_marts(synced, by, mart="monthly_close"):
    month = parse_months(synced.month)
    rows = Warehouse.parse(synced.destination).query(
        f"select {by} as key, currency_code, sum(estimated_earnings) as amount from admob_marts.admob__{mart}"
        f" where {'date_month' if mart == 'monthly_close' else 'date_day'} between %s and %s group by 1, 2",
        month.first,
        month.last,
    )
    return {(row["key"], row["currency_code"]): row["amount"] for row in rows}


@pytest.mark.parametrize(
    ("sheet", "column", "by", "mart"),
    [
        ("Accounts", "Account", "publisher_id", "monthly_close"),
        ("Apps", "App ID", "app_id", "monthly_close"),
        ("Ad networks", "Ad source ID", "ad_source_id", "ad_source_report"),
    ],
)
def test_each_sheet_adds_up_to_the_rounded_total_of_the_marts(synced, book, sheet, column, by, mart):
    rows, totals = table(book[sheet])
    exact = from_marts(synced, "currency_code")
    expected = {code: amount.quantize(STEPS[code], ROUND_HALF_UP) for (code, _), amount in exact.items()}
    assert set(expected) == ({"EUR"} if synced.currency else set(STEPS))
    assert sums(rows, "Currency") == sums([row for row in totals if row["Earnings"]], "Currency") == expected
    parts = from_marts(synced, by, mart)
    assert len(rows) == len(parts)
    for row in rows:
        assert row["Earnings"] % STEPS[row["Currency"]] == 0
        assert abs(row["Earnings"] - parts[row[column], row["Currency"]]) < STEPS[row["Currency"]]


def test_each_account_has_its_earnings_in_the_currency_that_it_is_paid_in(synced, book):
    month, (accounts, _), (apps, _) = parse_months(synced.month), table(book["Accounts"]), table(book["Apps"])
    assert sums(apps, "Account") == sums(accounts, "Account")
    for account in ACCOUNTS:
        [row] = [row for row in accounts if row["Account"] == account.publisher_id]
        micros = sum(
            synced.sandbox.totals(publisher_id=account.publisher_id, start=month.first, end=month.last).values()
        )
        paid = (Decimal(micros) / 10**6).quantize(STEPS[account.currency_code], ROUND_HALF_UP)
        assert (row["Paying currency"], row["Earnings in paying currency"]) == (account.currency_code, paid)
        assert row["Currency"] != account.currency_code or row["Earnings"] == paid


def test_apps_have_their_platform_and_their_names_stay_text(book):
    apps, _ = table(book["Apps"])
    assert {row["App ID"]: (row["App"], row["Platform"]) for row in apps} == {
        app.app_id: (app.name, app.report_platform) for account in ACCOUNTS for app in account.app_list()
    }
    assert not [cell for sheet in book for row in sheet.rows for cell in row if cell.data_type == "f"]


def test_the_last_sheet_has_what_was_restated(synced, book):
    rows, _ = table(book.worksheets[-1])
    assert {(row["Day"].date(), row["Account"], row["Was final"]) for row in rows} == {
        (synced.restated, FIRST.publisher_id, "Yes")
    }
    assert len(rows) == sum(map(bool, synced.before.values()))
    assert all(row["New"] == row["Old"] + row["Change"] == pytest.approx(row["Old"] * Decimal("1.25")) for row in rows)
    assert synced.currency or sum(row["Old"] for row in rows) * 10**6 == sum(synced.before.values())


def test_a_month_that_is_not_final_says_why_in_the_workbook(synced):
    path, today = synced.folder / "open.xlsx", synced.sandbox.today()
    synced.run("close", f"{today:%Y-%m}", "--output", path, "--account", FIRST.publisher_id)
    headline, reason = (cell.value for [cell] in openpyxl.load_workbook(path).active["A2:A3"])
    assert headline == f"{today:%Y-%m} is not final."
    assert reason.startswith(f"{FIRST.publisher_id}: it can be final from ")
    assert "no revenue for 2020-01" in synced.run("close", "2020-01", "--output", path).stderr


def test_a_drop_and_a_changed_month_alert_and_are_posted_once(synced):
    status = synced.run("status", "--json")
    alerts = {alert["code"]: alert["message"] for alert in json.loads(status.stdout)["alerts"]}
    assert (status.returncode, set(alerts)) == (1, {"revenue_drop", "closed_month_changed"})
    assert "First cause: =SUM(A1): -" in alerts["revenue_drop"]
    assert (
        f"{synced.month} was final for {FIRST.publisher_id}, and AdMob has restated {synced.restated}: +"
        in alerts["closed_month_changed"]
    )
    [post] = synced.webhook.posts
    assert {alert["code"]: alert["message"] for alert in post["alerts"]} == alerts
    relaxed = json.loads(synced.run("status", "--json", "--drop-percent", 90).stdout)
    assert [alert["code"] for alert in relaxed["alerts"]] == ["closed_month_changed"]


def test_explain_names_the_app_that_collapsed(synced):
    cause = json.loads(synced.run("explain", synced.dropped, "--json").stdout)["causes"][0]
    assert (cause["where"], cause["currency_code"]) == ({"app_id": APP}, synced.currency or "USD")


def test_verify_names_the_day_that_was_restated_after_the_export(synced):
    month, path = parse_months(synced.month), synced.folder / "export.csv"
    days = synced.sandbox.totals(start=month.first, end=month.last)
    for changed, named in (({}, []), ({(synced.restated,): sum(synced.before.values())}, [f"  {synced.restated}"])):
        lines = [f"{day}\t{micros / 1e6:.2f}" for (day,), micros in (days | changed).items()]
        path.write_text("\n".join(["Date\tEstimated earnings (USD)", *lines]), "utf-16")
        outcome = synced.run("verify", path)
        assert outcome.returncode == len(named), outcome
        assert [line.partition(":")[0] for line in outcome.stdout.splitlines() if line.startswith("  ")] == named


@pytest.mark.parametrize("synced", ["duckdb"], indirect=True)
def test_days_that_the_marts_lack_show_in_the_close(synced, tmp_path):
    copy = shutil.copy(synced.destination, tmp_path)
    where, path = f"where publisher_id = '{FIRST.publisher_id}'", synced.folder / "lacking.xlsx"
    warehouse, that_day = Warehouse.parse(copy), f"{where} and date_day = '{synced.restated}'"
    [lost] = warehouse.query(f"select sum(estimated_earnings) as amount from admob_marts.admob__app_report {that_day}")
    warehouse.execute(
        f"delete from admob_marts.admob__ad_source_report {that_day};"
        f" update admob_marts.admob__days set is_complete = false, is_final = false {that_day};"
        f" update admob_marts.admob__monthly_close set is_final = false {where}"
    )
    outcome = admob("close", synced.month, "--output", path, "--destination", copy)
    assert f"\n  {FIRST.publisher_id}: not loaded: {synced.restated}." in outcome.stdout
    book = openpyxl.load_workbook(path)
    (accounts, _), (networks, _) = table(book["Accounts"]), table(book["Ad networks"])
    assert {row["Account"] for row in accounts if row["Status"] == "Not final"} == {FIRST.publisher_id}
    assert sums(networks, "Currency") == sums(accounts, "Currency")
    assert abs(sums(networks, "Ad network")["Not in AdMob's detail by ad network"] - lost["amount"]) < Decimal("0.011")
