"""Whatever AdMob's rows are, each day of the Builder edition adds up to AdMob's total."""

import json
from datetime import date, timedelta
from pathlib import Path

import pytest

from admob_sandbox import Fault
from integration_tests.builder.edition import REPORTS, config_for, read
from integration_tests.connector.harness import covers, is_detail, is_totals, revenue

AMOUNTS = {"estimated_earnings_micros": "ESTIMATED_EARNINGS", "impressions": "IMPRESSIONS", "clicks": "CLICKS"}


def assert_exact(result, sandbox, days):
    start = sandbox.today() - timedelta(days)
    assert result.code == 0
    assert len({row["id"] for row in result.rows()}) == len(result.rows())
    for column, metric in AMOUNTS.items():
        assert revenue(result.rows(), column=column) == sandbox.totals(metric=metric, start=start)


def remainders(result):
    return {date.fromisoformat(row["date"]): row for row in result.rows() if row["is_remainder"]}


def test_empty_short_and_excessive_rows_each_get_a_remainder(sandbox):
    empty, short, lacking, over = (sandbox.today() - timedelta(ago) for ago in (1, 2, 3, 4))
    sandbox.inject(Fault.VALID_EMPTY, when=covers(empty))
    sandbox.inject(Fault.VALID_SHORT, when=covers(short))
    sandbox.shorten_detail(0.16, days=[lacking])
    sandbox.shorten_detail(-0.009, days=[over])
    result = read(config_for(sandbox, 4), "mediation_reports")
    assert_exact(result, sandbox, 4)
    totals, found = sandbox.totals(), remainders(result)
    shares = {day: row["estimated_earnings_micros"] / totals[day,] for day, row in found.items()}
    assert 0 < shares.pop(short) < 1
    assert shares == pytest.approx({empty: 1, lacking: 0.16, over: -0.009}, abs=1e-6)
    assert found[over]["estimated_earnings"] == found[over]["estimated_earnings_micros"] / 1e6


@pytest.mark.full
def test_totals_that_are_empty_once_are_asked_for_again(sandbox):
    sandbox.inject(Fault.VALID_EMPTY, when=is_totals)
    sandbox.shorten_detail(0.1)
    assert_exact(read(config_for(sandbox, 0), "daily_totals"), sandbox, 0)


def test_days_that_the_totals_leave_out_are_still_read(sandbox):
    def only_today(request, rows):
        return [row for row in rows if "20270615" in str(row["dimensionValues"]) or not is_totals(request)]

    sandbox.edit_rows(only_today)
    result = read(config_for(sandbox, 2), "daily_totals")
    assert_exact(result, sandbox, 2)
    assert remainders(result) == {}


@pytest.mark.full
def test_rows_of_another_day_are_left_out(sandbox):
    days = {end: {"year": 2020, "month": 1, "day": 1} for end in ("startDate", "endDate")}
    row = {"dimensionValues": {"DATE": {"value": "20200101"}}, "metricValues": {"CLICKS": {"integerValue": "1"}}}
    sandbox.respond(200, [{"header": {"dateRange": days}}, {"row": row}, {"footer": {}}], when=is_detail)
    result = read(config_for(sandbox, 0), "daily_totals")
    assert_exact(result, sandbox, 0)
    assert result.rows() == list(remainders(result).values())


@pytest.mark.full
def test_a_date_with_dashes_is_read(sandbox):
    def with_dashes(_, rows):
        for row in rows:
            row["dimensionValues"]["DATE"] = {"value": str(sandbox.today())}
        return rows

    sandbox.edit_rows(with_dashes)
    result = read(config_for(sandbox, 0), "daily_totals")
    assert_exact(result, sandbox, 0)
    assert remainders(result) == {}


@pytest.mark.full
def test_rows_keep_the_ids_that_0_3_0_gave_them(sandbox):
    """The file has the ids that builder/manifest.yaml of commit 4517dc8 sent for this day."""
    stored = json.loads(Path(__file__).with_name("ids_of_0_3_0.json").read_text())
    result = read(config_for(sandbox, 0), *REPORTS)
    assert {stream: sorted(row["id"] for row in result.rows(stream)) for stream in REPORTS} == stored
