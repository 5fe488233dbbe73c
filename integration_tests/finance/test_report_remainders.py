"""`admob report` when AdMob's rows don't add up to its own totals, or can't be read."""

from datetime import timedelta

import pytest

from admob_sandbox import Account
from integration_tests.finance.support import by_key, money, run_report
from integration_tests.pipeline.running import ago, still_sandbox


@pytest.fixture
def sandbox(connector_here):
    with still_sandbox(Account(rows_per_day=24, history_days=20, apps=2, has_incident=False)) as sandbox:
        yield sandbox


@pytest.fixture
def report(sandbox, tmp_path):
    def run(*options):
        outcome = run_report(sandbox, tmp_path, "--last", 7, *options)
        assert outcome.returncode == 0, outcome
        return outcome.rows, outcome.stderr

    return run


def last_week(sandbox, **options):
    return sandbox.totals(start=sandbox.today() - timedelta(7), end=sandbox.today() - timedelta(1), **options)


def test_a_report_has_days_without_detail_as_one_unattributed_row(sandbox, report):
    sandbox.lag_detail(5)  # Today and the four days before, two of which are settled.
    rows, warnings = report("--by", "app,country,ad_source")
    totals = list(last_week(sandbox).values())
    assert sum(int(row["estimated_earnings_micros"]) for row in rows) == sum(totals)
    [unattributed] = [row for row in rows if row["app_label"] == "Unattributed"]
    assert unattributed["country"] == unattributed["ad_source_name"] == "Unattributed"
    assert int(unattributed["estimated_earnings_micros"]) == sum(totals[-4:])
    [warning] = [line for line in warnings.splitlines() if "arriving" not in line]
    assert f"{money(sum(totals[-4:])):,} USD" in warning
    assert not any(word in warning for word in ("report_days", "remainder", "sync"))


def test_rows_over_their_total_get_a_negative_row_that_has_no_ecpm(sandbox, report):
    sandbox.shorten_detail(-0.05, days=[ago(sandbox, 5)])
    sandbox.shorten_detail(-0.2, days=[ago(sandbox, 12)])
    rows, warnings = report("--by", "app", "--compare")
    assert sum(by_key(rows, "app_id").values()) == sum(last_week(sandbox).values())
    [row] = [row for row in rows if row["app_label"] == "Unattributed"]
    now, before = int(row["estimated_earnings_micros"]), int(row["previous_estimated_earnings_micros"])
    assert now == pytest.approx(-0.05 * last_week(sandbox)[ago(sandbox, 5),], abs=10)
    assert row["observed_ecpm"] == ""
    assert float(row["estimated_earnings_change_percent"]) == pytest.approx(100 * (now - before) / -before)
    assert f"leave {money(now + before):,} USD" in warnings


def test_impressions_add_up_to_the_total_without_earnings_in_the_question(sandbox, report):
    sandbox.shorten_detail(0.04)
    rows, _ = report("--by", "app", "--metrics", "impressions")
    assert sum(int(row["impressions"]) for row in rows) == sum(last_week(sandbox, metric="IMPRESSIONS").values())


@pytest.mark.full
def test_a_report_by_serving_restriction_adds_up_to_the_total(sandbox, report):
    rows, _ = report("--by", "serving_restriction")
    assert sum(int(row["estimated_earnings_micros"]) for row in rows) == sum(last_week(sandbox).values())


def test_a_warning_about_rejected_rows_points_to_nothing_that_the_report_lacks(sandbox, report):
    def spoil(request, rows):
        if "COUNTRY" in rows[0]["dimensionValues"]:
            rows[0]["metricValues"]["CLICKS"] = {"integerValue": "many"}
        return rows

    sandbox.edit_rows(spoil)
    _, warnings = report("--by", "country")
    assert "rows failed validation" in warnings
    assert "validation_error" not in warnings
