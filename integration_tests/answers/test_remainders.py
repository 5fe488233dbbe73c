"""The answers when AdMob's rows fall short of its own totals."""

import csv
import io
import json
from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal
from types import SimpleNamespace

import openpyxl
import pytest

from admob_pipeline.common.periods import month_of
from admob_sandbox import Account
from integration_tests.pipeline.running import admob, run_connector_here, still_sandbox, sync

STUDIO = Account(rows_per_day=24, history_days=70, apps=2, app_names=["Kites", "Tugs"], has_incident=False)
NAMES = {app.app_id: app.name for app in STUDIO.app_list()}


def dollars(micros):
    return (Decimal(micros) / 10**6).quantize(Decimal("0.01"), ROUND_HALF_UP)


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def studio(request, tmp_path_factory):
    """On one day of a final month every report is a tenth short, and on its last five days the detail is."""
    folder = tmp_path_factory.mktemp("remainders")
    is_duckdb = request.param == "duckdb"
    destination = folder / "admob.duckdb" if is_duckdb else request.getfixturevalue("new_postgres_database")()
    with still_sandbox(STUDIO) as sandbox, pytest.MonkeyPatch.context() as patch:
        run_connector_here(patch)
        month = month_of(sandbox.today() - timedelta(34))
        short_day, short_detail = month.first + timedelta(4), month.days()[-5:]
        sandbox.shorten_detail(0.1, days=[short_day])
        sandbox.shorten_detail(0.1, days=short_detail, dimension="COUNTRY")
        config = sandbox.config(start_date=str(month.first))
        outcome = sync(config, destination, "--streams", "daily_totals,mediation_reports")
        assert outcome.returncode == 0, outcome
    by_day = {day: micros for (day,), micros in sandbox.totals(start=month.first, end=month.last).items()}
    return SimpleNamespace(
        run=lambda *arguments: admob(*arguments, "--destination", destination),
        month=f"{month.first:%Y-%m}",
        short_day=short_day,
        by_day=by_day,
        by_day_and_app=sandbox.totals(by=("DATE", "APP"), start=month.first, end=month.last),
        unattributed=sum(by_day[day] for day in (short_day, *short_detail)) / 10,
    )


def test_the_close_has_admob_s_total_and_says_how_much_of_it_is_unattributed(studio, tmp_path):
    outcome = studio.run("close", studio.month, "--output", tmp_path / "close.xlsx")
    total, unattributed = dollars(sum(studio.by_day.values())), studio.unattributed / 1e6
    headline, note = outcome.stdout.splitlines()
    assert headline.startswith(f"{studio.month} is final. Earnings: {total:,} USD.")
    amount, _, words = note.removeprefix(f"  {STUDIO.publisher_id}: ").partition(" USD ")
    assert float(amount.replace(",", "")) == pytest.approx(unattributed, abs=0.01)
    assert words.startswith(f"is unattributed, and included. It is in AdMob's totals for {studio.short_day}, ")

    book = openpyxl.load_workbook(tmp_path / "close.xlsx")
    [account] = [row for row in book["Accounts"].values if row[0] == STUDIO.publisher_id]
    [network] = [row for row in book["Ad networks"].values if row[0] == "Unattributed"]
    [app] = [row for row in book["Apps"].values if row[1] == "Unattributed"]
    assert [account[-1], network[-1]] == pytest.approx([unattributed] * 2, abs=0.011)
    assert app[-1] == pytest.approx(studio.by_day[studio.short_day] / 1e7, abs=0.011)


def test_an_app_s_close_says_that_money_under_no_app_is_left_out(studio, tmp_path):
    outcome = studio.run("close", studio.month, "--app", "Kites", "--output", tmp_path / "close.xlsx")
    amount = dollars(studio.by_day[studio.short_day] // 10)
    assert f"{amount:,}"[:-3] in outcome.stdout.partition("USD is unattributed, and not included.")[0].splitlines()[-1]


@pytest.fixture
def verify(studio, tmp_path):
    def run(micros, *options):
        lines = [f"{day},{NAMES[app_id]},{dollars(round(amount))}" for (day, app_id), amount in micros.items()]
        (tmp_path / "export.csv").write_text("\n".join(["Date,App,Estimated earnings (USD)", *lines]))
        return studio.run("verify", tmp_path / "export.csv", *options)

    return run


def test_an_export_agrees_whether_or_not_the_console_attributes_the_remainder(studio, verify):
    true = studio.by_day_and_app
    outcome = verify(true)
    assert f"Agrees: {dollars(sum(true.values())):,} USD" in outcome.stdout
    assert f"USD of {studio.short_day} is unattributed in the marts" in outcome.stdout
    as_short = {key: micros * 0.9 if key[0] == studio.short_day else micros for key, micros in true.items()}
    assert verify(as_short).returncode == 0


@pytest.mark.parametrize("error", [50_000, -50_000])
def test_a_remainder_hides_no_difference(studio, verify, error):
    key = (studio.short_day, next(iter(NAMES)))
    outcome = verify(studio.by_day_and_app | {key: studio.by_day_and_app[key] + error})
    assert (outcome.returncode, "Differs in 1 of" in outcome.stdout) == (1, True)
    assert f"\n  {studio.short_day}: " in outcome.stdout


def test_one_app_s_part_of_a_remainder_is_not_guessed(studio, verify):
    kites = {key: micros for key, micros in studio.by_day_and_app.items() if NAMES[key[1]] == "Kites"}
    outcome = verify(kites, "--app", "Kites")
    assert (outcome.returncode, "unattributed" in outcome.stderr) == (2, True)


@pytest.fixture
def sandbox(connector_here):
    with still_sandbox(STUDIO) as sandbox:
        yield sandbox


@pytest.fixture
def report(sandbox, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(sandbox.config()))

    def run(*options):
        outcome = admob("report", "--config", tmp_path / "config.json", "--last", 7, *options)
        assert outcome.returncode == 0, outcome
        return list(csv.DictReader(io.StringIO(outcome.stdout))), outcome.stderr

    return run


def last_week(sandbox, **options):
    return sandbox.totals(start=sandbox.today() - timedelta(7), end=sandbox.today() - timedelta(1), **options)


@pytest.mark.parametrize(
    ("by", "column"), [("app", "app_label"), ("country", "country"), ("ad_source", "ad_source_name")]
)
def test_a_report_has_days_without_detail_as_one_unattributed_row(sandbox, report, by, column):
    sandbox.lag_detail(5)  # Today and the four days before, two of which are settled.
    rows, warnings = report("--by", by)
    totals = list(last_week(sandbox).values())
    assert sum(int(row["estimated_earnings_micros"]) for row in rows) == sum(totals)
    [unattributed] = [row for row in rows if row[column] == "Unattributed"]
    assert int(unattributed["estimated_earnings_micros"]) == sum(totals[-4:])
    [warning] = [line for line in warnings.splitlines() if "arriving" not in line]
    assert f"{dollars(sum(totals[-4:])):,} USD" in warning
    assert not any(word in warning for word in ("report_days", "remainder", "sync"))


def test_impressions_add_up_to_the_total_without_earnings_in_the_question(sandbox, report):
    sandbox.shorten_detail(0.04)
    rows, _ = report("--by", "app", "--metrics", "impressions")
    assert sum(int(row["impressions"]) for row in rows) == sum(last_week(sandbox, metric="IMPRESSIONS").values())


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
    assert "Warning: " in warnings
    assert "validation_error" not in warnings
