"""`admob verify` on exports by week and month, in a language that it doesn't know, and saved again by a spreadsheet."""

from collections import Counter
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from admob_pipeline.answers.verify import table
from integration_tests.finance.studio import MAIN, SANDBOX

NAMES = {app.app_id: app.name for app in MAIN.app_list()}
MAY_4, MAY_31 = date(2026, 5, 4), date(2026, 5, 31)  # A Monday and a Sunday.
EARNINGS, RATE = "Arvioidut tulot (USD)", "Tuhannen näytön tuotto (USD)"
TIMES = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(day.weekday()),
    "week from Sunday": lambda day: day - timedelta(day.isoweekday() % 7),
    "month": lambda day: f"{day:%Y-%m}",
    "month as a day": lambda day: day.replace(day=1),
}


@pytest.fixture
def verify(marts, tmp_path):
    def run(header, rows, *options, against=marts):
        lines = ["\t".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) for row in rows]
        (tmp_path / "export.csv").write_text("\n".join(["\t".join(header), *lines]), "utf-16")
        return against.run("verify", tmp_path / "export.csv", "--account", MAIN.publisher_id, *options)

    return run


def earnings(unit, first=MAY_4, last=MAY_31, by_app=False):
    """Rows of a time, an app's name if asked for, and dollars."""
    sums = Counter()
    for (day, app_id), micros in SANDBOX.totals(by=("DATE", "APP"), start=first, end=last).items():
        sums[(TIMES[unit](day), NAMES[app_id]) if by_app else (TIMES[unit](day),)] += micros
    return [[*key, micros / 1e6] for key, micros in sums.items()]


def named(outcome):
    return [line.partition(":")[0].strip() for line in outcome.stdout.splitlines() if line.startswith("  ")]


@pytest.mark.parametrize(
    ("title", "unit", "first", "last", "second_figure"),
    [
        ("Viikko", "week", MAY_4, MAY_31, "Week of 2026-05-11"),
        ("Week", "week", MAY_4, MAY_31, "Week of 2026-05-11"),
        ("Viikko", "week from Sunday", date(2026, 5, 6), date(2026, 6, 2), "Week of 2026-05-10"),
        ("Month", "month", date(2026, 4, 1), MAY_31, "2026-05"),
        ("Kuukausi", "month", date(2026, 4, 1), MAY_31, "2026-05"),
        ("Kuukausi", "month as a day", date(2026, 4, 1), MAY_31, "2026-05"),
        ("Kuukausi", "month as a day", date(2026, 4, 20), date(2026, 6, 9), "2026-05"),
    ],
)
def test_an_export_by_week_or_month_agrees_and_its_one_change_is_named(verify, title, unit, first, last, second_figure):
    rows = earnings(unit, first, last)
    for options in ((), ("--from", first, "--to", last)):
        outcome = verify([title, EARNINGS], rows, *options)
        assert outcome.returncode == 0, outcome
        assert outcome.stdout.endswith(f"in {len(rows)} figures of {MAIN.publisher_id}, {first} to {last}.\n")
    rows[1][-1] += 0.05
    outcome = verify([title, EARNINGS], rows)
    assert (outcome.returncode, named(outcome)) == (1, [second_figure])


def test_a_month_that_is_still_running_is_left_out(verify):
    rows = earnings("month", date(2026, 5, 1), date(2026, 6, 15), by_app=True)
    rows[-1][-1] += 12.0  # What has come in since the sync.
    outcome = verify(["Month", "App", EARNINGS], rows)
    assert outcome.returncode == 0
    assert "Left out 2026-06-01 to 2026-06-15" in outcome.stdout


def test_weeks_that_the_chosen_days_cut_are_left_out(verify):
    outcome = verify(["Week", EARNINGS], earnings("week", date(2026, 4, 20), date(2026, 6, 7)), "--month", "2026-05")
    assert outcome.stdout.endswith(f"{MAY_4} to {MAY_31}.\n")


def test_amounts_that_could_fit_a_period_by_chance_do_not_choose_one(verify, marts, tmp_path):
    cents_a_day = marts.copy(tmp_path, "update admob_marts.admob__app_report set estimated_earnings_micros = 10000")
    outcome = verify(["Month", "Earnings (USD)"], [["2026-05", 0.80]], against=cents_a_day)
    assert (outcome.returncode, "Give its period" in outcome.stderr) == (2, True)


def test_a_rate_before_the_earnings_is_told_by_its_values(verify):
    rows = [[day, 4.31, 5120, amount] for day, amount in earnings("day")]
    header = ["Päivä", RATE, "Klikkaukset", EARNINGS]
    assert f'Took the column "{EARNINGS}" for earnings.\n' in verify(header, rows).stdout
    assert verify(header, rows).returncode == 0
    rows[3][-1] += 1
    assert named(verify(header, rows)) == ["2026-05-07"]


@pytest.mark.parametrize("days", [1, 28])
def test_a_rate_alone_is_no_difference(verify, days):
    outcome = verify(["Päivä", RATE], [[day, 4.31] for day, _ in earnings("day")[:days]])
    assert (outcome.returncode, outcome.stdout) == (2, "")
    assert "which column holds the earnings" in outcome.stderr


def test_a_blank_column_is_not_taken_for_the_earnings_of_days_that_the_marts_hold_empty(verify, marts, tmp_path):
    emptied = marts.copy(tmp_path, "update admob_marts.admob__app_report set estimated_earnings_micros = 0")
    rows = [[day, amount, ""] for day, amount in earnings("day")]
    assert verify(["Päivä", EARNINGS, RATE], rows, against=emptied).returncode == 2


@pytest.mark.parametrize("decimals", [2, 6])
def test_scientific_notation_is_compared_as_far_as_its_digits_go(verify, decimals):
    def scientific(rows):
        return verify(["Date", "Earnings (USD)"], [[day, f"{round(amount, 2):.{decimals}E}"] for day, amount in rows])

    rows = earnings("day")
    outcome = scientific(rows)
    assert (outcome.returncode, "lost their last digits" in outcome.stdout) == (0, decimals == 2)
    rows[0][-1] += 20 if decimals == 2 else 0.05
    assert named(scientific(rows)) == [str(MAY_4)]


def test_an_export_saved_again_as_a_workbook_is_read(marts, tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active.append(["Notes for finance"])
    sheet = book.create_sheet()
    for row in (["May"], [], ["Date", "App", "Estimated earnings (USD)"]):
        sheet.append(row)
    for day, name, amount in earnings("day", by_app=True):
        sheet.append([datetime.combine(day, time()), int(name) if name.isdigit() else name, round(amount, 2)])
        sheet.cell(sheet.max_row, 2).data_type = "n" if name.isdigit() else "s"  # One name looks like a formula.

    def verify():
        book.save(tmp_path / "export.xlsx")
        return marts.run("verify", tmp_path / "export.xlsx")

    assert "in 112 figures" in verify().stdout
    sheet["C4"] = 1.204
    assert f"  {MAY_4} Kites, the Game: 1.20 in the file" in verify().stdout
    monkeypatch.setattr(table, "MOST_BYTES", (tmp_path / "export.xlsx").stat().st_size + 100)
    assert "unpacked" in verify().stderr
