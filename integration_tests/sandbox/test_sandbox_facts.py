"""One table of facts stands behind every report."""

import os
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import pytest

from admob_sandbox import Account, Sandbox
from integration_tests.sandbox.client import DETAIL, NOW, TODAY, ago, serving, summed

WEEK = {"start": ago(7), "end": ago(1)}


@pytest.fixture(scope="module")
def client():
    with serving() as client:
        yield client


@pytest.mark.full
@pytest.mark.parametrize(
    ("report", "dimensions", "metric"),
    [
        ("mediation", DETAIL, "ESTIMATED_EARNINGS"),
        ("mediation", DETAIL, "CLICKS"),
        ("mediation", ("DATE", "APP"), "AD_REQUESTS"),
        ("mediation", ("WEEK", "AD_SOURCE"), "AD_REQUESTS"),
        ("mediation", ("FORMAT", "MONTH"), "IMPRESSIONS"),
        ("mediation", (), "ESTIMATED_EARNINGS"),
        ("network", ("DATE", "AD_TYPE", "COUNTRY"), "ESTIMATED_EARNINGS"),
        ("campaign", ("DATE", "AD_ID", "COUNTRY"), "ESTIMATED_COST"),
    ],
)
def test_a_reports_rows_add_up_to_the_totals_at_any_grain(client, report, dimensions, metric):
    days = {"start": ago(15), "end": TODAY}
    rows = client.rows(report, dimensions, [metric], **days)
    assert summed(rows, dimensions, metric) == client.sandbox.totals(report, dimensions, metric, **days)
    assert len(rows) == len(summed(rows, dimensions, metric))
    assert summed(rows, (), metric)[()] > 0


def test_detail_adds_up_to_the_daily_total_to_the_micro(client):
    assert summed(client.rows("mediation", DETAIL)) == summed(client.rows()) == client.sandbox.totals(**WEEK)


def test_the_network_report_is_the_admob_networks_part_of_mediation(client):
    admob = [{"dimension": "AD_SOURCE", "matchesAny": {"values": ["5450213213286189855"]}}]
    network = summed(client.rows("network"))
    assert network == summed(client.rows(dimensionFilters=admob))
    assert all(0 < network[day] < total for day, total in client.sandbox.totals(**WEEK).items())


def test_requests_overlap_between_ad_sources(client):
    def requests(*dimensions):
        return summed(client.rows("mediation", dimensions, ["AD_REQUESTS"]), (), "AD_REQUESTS")[()]

    assert requests("AD_SOURCE") > requests("APP") == requests()


def test_weeks_begin_on_monday_and_months_are_six_digits(client):
    assert set(summed(client.rows("network", ["WEEK"]), ["WEEK"])) == {("20250303",), ("20250310",)}
    assert set(summed(client.rows("network", ["MONTH"], start=ago(20)), ["MONTH"])) == {("202502",), ("202503",)}


def test_another_currency_is_rounded_row_by_row_with_a_warning(client):
    euros = {"localizationSettings": {"currencyCode": "EUR"}}
    detail, whole = client.rows("mediation", DETAIL, **euros), client.rows(**euros)
    assert summed(detail, DETAIL) == client.sandbox.totals(by=DETAIL, currency_code="EUR", **WEEK)
    assert summed(detail) != summed(whole)
    assert abs(summed(detail, ())[()] - summed(whole, ())[()]) < len(detail)
    assert summed(whole, ())[()] == pytest.approx(0.9173 * summed(client.rows(), ())[()])
    header, *_, footer = client.report(**euros).json()
    assert header["header"]["localizationSettings"] == {"currencyCode": "EUR"}
    assert [each["type"] for each in footer["footer"]["warnings"]] == ["REPORT_CURRENCY_NOT_ACCOUNT_CURRENCY"]


def test_the_studio_has_a_weekly_rhythm_an_incident_and_a_partial_today(client):
    sandbox = client.sandbox
    dollars = {day: micros / 1e6 for (day,), micros in sandbox.totals().items()}
    assert (min(dollars), max(dollars), len(dollars)) == (ago(120), TODAY, 121)
    assert all(2000 < amount < 20_000 for amount in dollars.values())
    assert dollars[date(2025, 3, 8)] > 1.1 * dollars[date(2025, 3, 4)]
    assert dollars[TODAY] < 0.6 * dollars[ago(7)]
    first = {day: n for (day, app), n in sandbox.totals(by=("DATE", "APP")).items() if app == sandbox.apps()[0].app_id}
    assert [day for day in first if first[day] < 0.2 * first[ago(1)]] == sandbox.incident_days() == [ago(12), ago(11)]


def test_no_report_has_rows_outside_the_history(client):
    assert set(summed(client.rows(start=date(1, 1, 1), end=date(9999, 12, 31)))) == {(ago(n),) for n in range(121)}


@pytest.mark.full
@pytest.mark.parametrize(("rows", "apps"), [(5, 7), (5, 1), (40, 2), (200, 7), (4000, 1)])
def test_any_size_has_its_rows_an_unknown_country_every_day_and_an_unlisted_app(rows, apps):
    with serving(Account(rows_per_day=rows, apps=apps)) as client:
        detail = client.rows("mediation", DETAIL, start=ago(2))
        listed = {app["appId"] for app in client.get().json()["apps"]}
    assert 0.9 * rows <= len(detail) / 2 <= rows
    unknown = summed(row for row in detail if row["dimensionValues"]["COUNTRY"] == {})
    assert unknown[ago(1),] > 0 < unknown[ago(2),]
    earning = {app for (app,), micros in summed(detail, ["APP"]).items() if micros}
    assert len(earning - listed) == (apps > 1)
    assert len(summed(detail, ["AD_UNIT"])) > 1 or (rows, apps) == (5, 1)


def test_app_names_arrive_unchanged():
    names = ['🎮 "Quoted" it\'s', "{{ config }}", "<script>alert(1)</script>"]
    with serving(Account(app_names=names)) as client:
        assert [app["manualAppInfo"]["displayName"] for app in client.get().json()["apps"][:3]] == names
        assert {row["dimensionValues"]["APP"]["displayLabel"] for row in client.rows("network", ["APP"])} > set(names)


def test_a_restatement_changes_one_day_in_every_report():
    with serving() as client:
        sandbox, before, rows = client.sandbox, client.sandbox.totals(**WEEK), client.rows("mediation", DETAIL)
        sandbox.restate(ago(1), scale=2)
        sandbox.restate(ago(2), remove=1.0)
        sandbox.restate(ago(3), scale=1, remove=0.25)
        after = client.rows("mediation", DETAIL)
        assert summed(after) == sandbox.totals(**WEEK)
        assert (ago(2),) not in summed(client.rows("campaign", ["DATE"], ["CLICKS"])) | summed(client.rows("network"))
    assert [summed(after).get((ago(n),)) for n in (1, 2, 4)] == [2 * before[ago(1),], None, before[ago(4),]]
    old, new = ({item for item in summed(each, DETAIL).items() if item[0][0] == ago(3)} for each in (rows, after))
    assert new < old
    assert len(new) == int(0.75 * len(old))


@pytest.mark.full
def test_each_account_has_its_own_today():
    accounts = [Account("pub-1", "Pacific/Kiritimati"), Account("pub-2", "Etc/GMT+12")]
    sandbox = Sandbox(accounts, clock=lambda: datetime(2025, 1, 1, 11, tzinfo=UTC))
    for publisher_id, today in (("pub-1", date(2025, 1, 2)), ("pub-2", date(2024, 12, 31))):
        assert max(sandbox.totals(publisher_id=publisher_id)) == (sandbox.today(publisher_id),) == (today,)


@pytest.mark.full
def test_a_days_facts_depend_on_the_seed_and_not_on_the_process_or_the_day_of_asking():
    code = f"""if True:
        import datetime, admob_sandbox
        print(admob_sandbox.Sandbox(clock=lambda: {NOW + timedelta(2)!r}).totals(by=["COUNTRY"], **{WEEK!r}))"""
    other = subprocess.check_output([sys.executable, "-c", code], text=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    same, reseeded = (Sandbox(seed=seed, clock=lambda: NOW).totals(by=["COUNTRY"], **WEEK) for seed in (0, 1))
    assert other.strip() == str(same) != str(reseeded)


def test_a_kept_reply_is_streamed_back_until_the_facts_change(tmp_path):
    with serving(reply_cache=tmp_path) as client:
        first = client.report("mediation", DETAIL).content
    (kept,) = tmp_path.iterdir()
    kept.write_bytes(kept.read_bytes().replace(b"Pebble", b"Marked"))
    with serving(reply_cache=tmp_path) as client:
        assert client.report("mediation", DETAIL).content == first.replace(b"Pebble", b"Marked") != first
        assert client.sandbox.requests[-1].rows == first.count(b'"row"')
        client.sandbox.restate(ago(1))
        assert summed(client.rows("mediation", DETAIL)) == client.sandbox.totals(**WEEK)
