"""`admob close` for one app, and for a month that is closed again after AdMob restated it."""

import shutil
from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal
from types import SimpleNamespace

import openpyxl
import pytest

from admob_pipeline.common.periods import parse_months
from admob_sandbox import Account
from integration_tests.pipeline.running import admob, run_connector_here, still_sandbox, sync

STUDIO = Account(rows_per_day=16, history_days=70, apps=3, app_names=["Kites", "Kites", "Secret"], has_incident=False)
ANDROID, IOS, SECRET = STUDIO.app_list()


def dollars(micros):
    return (Decimal(micros) / 10**6).quantize(Decimal("0.01"), ROUND_HALF_UP)


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """A warehouse before a final month is restated, and one after."""
    folder = tmp_path_factory.mktemp("close")
    with still_sandbox(STUDIO) as sandbox, pytest.MonkeyPatch.context() as patch:
        run_connector_here(patch)
        name = f"{sandbox.today() - timedelta(34):%Y-%m}"
        month = parse_months(name)

        def synced(copy):
            config = sandbox.config(start_date=str(month.first))
            assert sync(config, folder / "admob.duckdb", "--streams", "daily_totals,mediation_reports").returncode == 0
            micros = sandbox.totals(by=("APP", "AD_SOURCE"), start=month.first, end=month.last)
            (folder / copy).mkdir()
            return SimpleNamespace(path=shutil.copy(folder / "admob.duckdb", folder / copy), micros=micros)

        before = synced("before")
        sandbox.restate(month.first + timedelta(9), scale=1.25)
        return SimpleNamespace(name=name, before=before, after=synced("after"), today=sandbox.today())


@pytest.fixture
def close(studio, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda warehouse, *options: admob("close", studio.name, "--destination", warehouse.path, *options)


def test_a_booked_workbook_is_kept_and_the_output_gives_old_and_new(studio, close, tmp_path):
    old, new = (dollars(sum(each.micros.values())) for each in (studio.before, studio.after))
    booked, second = tmp_path / f"admob-{studio.name}.xlsx", tmp_path / f"admob-{studio.name}-v2.xlsx"
    close(studio.before)
    openpyxl.load_workbook(booked).save(booked)  # As when it has been through a spreadsheet.
    content = booked.read_bytes()
    for _ in range(2):
        outcome = close(studio.after)
        assert outcome.returncode == 0
        assert outcome.stdout.splitlines() == [
            f"{studio.name} is final. Earnings: {new:,} USD. Workbook: {second.name}",
            f"  Kept {booked.name}, which has other figures: {old:,} USD then, {new:,} USD now ({new - old:+,}).",
        ]
        assert set(tmp_path.iterdir()) == {booked, second}
    assert booked.read_bytes() == content
    assert ("Total", None, "USD", float(new)) in [row[:4] for row in openpyxl.load_workbook(second).active.values]


def test_the_same_figures_make_no_second_workbook(studio, close, tmp_path):
    assert close(studio.before).stdout == close(studio.before).stdout
    assert len(list(tmp_path.iterdir())) == 1


def test_money_that_only_moved_between_apps_is_another_figure(studio, close, tmp_path):
    close(studio.before)
    book = openpyxl.load_workbook(tmp_path / f"admob-{studio.name}.xlsx")
    book["Apps"]["G5"].value += 1
    book["Apps"]["G6"].value -= 1
    book.save(tmp_path / f"admob-{studio.name}.xlsx")
    assert "which has the same total, divided otherwise" in close(studio.before).stdout


def test_an_output_that_was_kept_fails_so_that_no_script_sends_it_on(studio, close, tmp_path):
    (tmp_path / "mine.xlsx").write_text("something else")
    outcome = close(studio.before, "--output", "mine.xlsx")
    assert (outcome.returncode, "The new figures are in mine-v2.xlsx" in outcome.stderr) == (1, True)
    assert (tmp_path / "mine.xlsx").read_text() == "something else"


def test_an_app_s_close_has_its_figures_and_nothing_of_any_other_app(studio, close, tmp_path):
    own = {source: micros for (app_id, source), micros in studio.after.micros.items() if app_id == IOS.app_id}
    total = dollars(sum(own.values()))
    outcome = close(studio.after, "--app", "kites (ios)")
    name = f"admob-{studio.name}-kites-ios.xlsx"
    assert outcome.stdout == f"{studio.name} is final. Earnings of Kites (iOS): {total:,} USD. Workbook: {name}\n"

    book = openpyxl.load_workbook(tmp_path / name)
    cells = [cell for sheet in book for row in sheet.values for cell in row]
    assert not {"Secret", "Kites (Android)", SECRET.app_id, ANDROID.app_id} & set(cells)
    assert max(cell for cell in cells if isinstance(cell, float)) == float(total)
    assert (STUDIO.publisher_id, "Final", "USD", float(total), "USD", float(total), 0) in book["Accounts"].values
    networks = {row[1]: row[4] for row in book["Ad networks"].values if row[1] in own}
    assert networks == {source: pytest.approx(micros / 1e6, abs=0.01) for source, micros in own.items()}
    assert {row[2] for row in book["Restatements"].values if row[3] == IOS.app_id} == {"Kites (iOS)"}


def test_a_name_that_two_apps_share_is_refused_and_both_can_be_named(studio, close):
    assert '"Kites (Android)"' in close(studio.after, "--app", "Kites").stderr
    both = dollars(sum(micros for (app_id, _), micros in studio.after.micros.items() if app_id != SECRET.app_id))
    assert f": {both:,} USD." in close(studio.after, "--app", IOS.app_id, "--app", "Kites (Android)").stdout


def test_a_month_that_is_not_final_says_from_when_it_can_be(studio, tmp_path):
    month = f"{studio.today:%Y-%m}"
    outcome = admob("close", month, "--destination", studio.after.path, "--output", tmp_path / "open.xlsx")
    third = parse_months(month).last + timedelta(3)
    assert outcome.stdout.startswith(f"{month} is not final.")
    assert f"it can be final from {third} in America/Los_Angeles ({third} 0" in outcome.stdout
