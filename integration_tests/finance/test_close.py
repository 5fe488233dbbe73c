"""`admob close` for a month, a quarter and a year, against the sandbox's own totals."""

from collections import Counter
from datetime import UTC, datetime
from decimal import Decimal
from types import SimpleNamespace

import openpyxl
import pytest

from fixed_clock import at
from integration_tests.finance.studio import (
    ACCOUNTS,
    MAIN,
    OVER_DAY,
    RESTATED,
    RESTATED_DAY,
    SHORT_DAY,
    SHORT_DETAIL,
    TWINS,
    YEN,
    earned,
)
from integration_tests.finance.support import STEPS, money
from integration_tests.pipeline.running import admob

ANDROID, IOS, SECRET = TWINS.app_list()
ONLY_MAIN, ONLY_TWINS = ("--account", MAIN.publisher_id), ("--account", TWINS.publisher_id)
FIRST_QUARTER = ["2026-01", "2026-02", "2026-03"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def close(marts, period, *options):
    """What the command printed, and the workbook that it names."""
    outcome = marts.run("close", period, *options)
    assert outcome.returncode == 0, outcome
    lines = outcome.stdout.splitlines()
    return SimpleNamespace(lines=lines, text=outcome.stdout, book=openpyxl.load_workbook(lines[0].split()[-1]))


def table(sheet):
    """The rows under the header, and the totals under them."""
    listed = sheet[sheet.auto_filter.ref]
    header, *rows = [[cell.value for cell in row] for row in listed]
    below = sheet.iter_rows(min_row=listed[-1][0].row + 2, values_only=True)
    exact = lambda row: (Decimal(str(value)) if isinstance(value, float) else value for value in row)  # noqa: E731
    return [[dict(zip(header, exact(row), strict=True)) for row in part] for part in (rows, below)]


def sums(rows, key, amount="Earnings"):
    totals = Counter()
    for row in rows:
        if row[amount] is not None:
            totals[row[key]] += row[amount]
    return dict(totals)


def total(period, *accounts, **options):
    micros = sum(sum(earned(period, account, **options).values()) for account in accounts)
    return money(micros, options.get("currency_code") or accounts[0].currency_code)


@pytest.mark.parametrize(
    ("sheet", "column", "by"),
    [("Accounts", "Account", None), ("Apps", "App ID", "APP"), ("Ad networks", "Ad source ID", "AD_SOURCE")],
)
def test_each_sheet_adds_up_to_admob_s_rounded_total(marts, sheet, column, by):
    rows, totals = table(close(marts, "2026-03").book[sheet])
    expected = {"USD": total("2026-03", MAIN, TWINS), "JPY": total("2026-03", YEN)}
    assert sums(rows, "Currency") == sums(totals, "Currency") == expected
    parts = Counter()
    for account in ACCOUNTS:
        for (key,), micros in earned("2026-03", account, by=(by or "DATE",)).items():
            parts[key if by else account.publisher_id, account.currency_code] += Decimal(micros) / 10**6
    assert len(rows) == len(parts)
    for row in rows:
        assert row["Earnings"] % STEPS[row["Currency"]] == 0
        assert abs(row["Earnings"] - parts[row[column], row["Currency"]]) < STEPS[row["Currency"]]


def test_apps_have_their_platform_and_their_names_stay_text(marts):
    book = close(marts, "2026-03").book
    (apps, _), (accounts, _) = table(book["Apps"]), table(book["Accounts"])
    assert {row["App ID"]: (row["App"], row["Platform"]) for row in apps} == {
        app.app_id: (app.name, app.report_platform) for account in ACCOUNTS for app in account.app_list()
    }
    assert (
        sums(apps, "Account") == sums(accounts, "Account") == sums(accounts, "Account", "Earnings in paying currency")
    )
    assert not [cell for sheet in book for row in sheet.rows for cell in row if cell.data_type == "f"]


def test_a_quarter_has_its_months_as_columns_and_equals_their_closes(marts):
    quarter = close(marts, "2026-Q1")
    months = {f"{month} (final)": close(marts, month).book for month in FIRST_QUARTER}
    dollars = sum(total(month, MAIN, TWINS) for month in FIRST_QUARTER)
    yen = sum(total(month, YEN) for month in FIRST_QUARTER)
    assert quarter.lines[0] == f"2026-Q1 is final. Earnings: {yen:,} JPY, {dollars:,} USD. Workbook: admob-2026-Q1.xlsx"
    assert quarter.lines[3].split() == [
        "2026-02",
        "final",
        f"{total('2026-02', YEN):,}",
        f"{total('2026-02', MAIN, TWINS):,}",
    ]
    for sheet, key in (("Accounts", "Account"), ("Apps", "App ID"), ("Ad networks", "Ad source ID")):
        rows, totals = table(quarter.book[sheet])
        assert sums(rows, "Currency") == sums(totals, "Currency") == {"USD": dollars, "JPY": yen}
        assert all(row["Earnings"] == sum(row[month] or 0 for month in months) for row in rows + totals)
        for month, book in months.items():
            assert sums(rows, key, month) == sums(table(book[sheet])[0], key)
    apps, _ = table(quarter.book["Apps"])
    assert sum(row["Impressions"] for row in apps) == sum(
        sum(earned("2026-Q1", account, metric="IMPRESSIONS").values()) for account in ACCOUNTS
    )
    accounts, _ = table(quarter.book["Accounts"])
    assert sums(accounts, "Account", "Earnings in paying currency") == sums(accounts, "Account")


def test_a_year_marks_each_month_and_says_why_it_is_not_final(marts):
    year = close(marts, "2026", *ONLY_MAIN)
    [account], _ = table(year.book["Accounts"])
    assert year.lines[0].startswith("2026 is not final.")
    assert (account["Status"], account["2026-05 (final)"]) == ("Not final", total("2026-05", MAIN))
    assert (account["2026-06 (not final)"], account["2026-12 (not final)"]) == (total("2026-06", MAIN), None)
    moment = "2026-07-03 in America/Los_Angeles (2026-07-03 07:00 UTC)"
    assert f"\n  2026-06, {MAIN.publisher_id}: it can be final from {moment}, when its last day" in year.text
    assert f"2026-12, {MAIN.publisher_id}: not begun yet." in year.text


def test_a_month_that_is_not_final_says_why_in_the_workbook_too(marts):
    headline, reason = (cell.value for [cell] in close(marts, "2026-06", *ONLY_MAIN).book.active["A2:A3"])
    assert headline == "2026-06 is not final."
    assert reason.startswith(f"{MAIN.publisher_id}: it can be final from 2026-07-03 ")
    with at(datetime(2026, 7, 9, tzinfo=UTC)):
        later = admob("close", "2026-06", "--destination", marts.destination).stdout
    assert "but no sync has checked 2026-06-" in later


def test_a_period_with_no_revenue_is_refused(marts):
    assert "no revenue for 2020-Q1. They have 2026-01-01 to " in marts.run("close", "2020-Q1").stderr
    assert "is not a month, a quarter or a year" in marts.run("close", "2026-03-01").stderr


def test_days_that_the_marts_lack_show_in_the_close(marts, tmp_path):
    of_main = f"where publisher_id = '{MAIN.publisher_id}'"
    that_day = f"{of_main} and date_day = '2026-04-10'"
    lacking = marts.copy(
        tmp_path,
        f"delete from admob_marts.admob__ad_source_report {that_day};"
        f"update admob_marts.admob__days set is_complete = false, is_final = false {that_day};"
        f"update admob_marts.admob__months set is_final = false, not_final_reason = 'days_missing' {of_main}",
    )
    april = close(lacking, "2026-04")
    assert f"\n  {MAIN.publisher_id}: not loaded: 2026-04-10." in april.text
    (accounts, _), (networks, _) = table(april.book["Accounts"]), table(april.book["Ad networks"])
    assert {row["Account"] for row in accounts if row["Status"] == "Not final"} == {MAIN.publisher_id}
    assert sums(networks, "Currency") == sums(accounts, "Currency")
    lost = sums(networks, "Ad network")["Not in AdMob's detail by ad network"]
    assert abs(lost - total("2026-04-10", MAIN)) <= STEPS["USD"]


def test_several_currencies_are_kept_apart_and_the_close_says_how_to_get_one_total(marts):
    assert "For one total, set currency_code" in close(marts, "2026-04").text
    in_dollars = close(marts, "2026-05", *ONLY_MAIN, *ONLY_TWINS)
    assert (len(in_dollars.lines), "Rates" in in_dollars.book) == (1, False)


def test_converted_earnings_show_the_rate_that_admob_s_two_figures_imply(paid_in_yen):
    quarter = close(paid_in_yen, "2026-Q1", *ONLY_MAIN, *ONLY_TWINS)
    yen = [money(150 * sum(earned(month, MAIN).values()), "JPY") for month in FIRST_QUARTER]
    rates, _ = table(quarter.book["Rates"])
    assert [(row["Month"], row["Earnings in paying currency"], row["Implied rate"]) for row in rates] == [
        (month, paid, Decimal("0.00666667")) for month, paid in zip(FIRST_QUARTER, yen, strict=True)
    ]
    assert f"{MAIN.publisher_id}: AdMob converted {sum(yen):,} JPY to " in quarter.text
    assert "USD, an implied rate of 0.00666667 USD per JPY." in quarter.text
    _, totals = table(quarter.book["Accounts"])
    assert sums(totals, "Paying currency", "Earnings in paying currency")["JPY"] == sum(yen)


@pytest.mark.full
def test_accounts_that_admob_converted_have_one_total_and_each_its_paying_currency(in_postgres):
    may = close(in_postgres, "2026-05")
    (accounts, totals), (rates, _) = table(may.book["Accounts"]), table(may.book["Rates"])
    assert sums(accounts, "Currency") == sums(totals, "Currency") == sums(table(may.book["Apps"])[0], "Currency")
    assert "currency_code" not in may.text
    for account in ACCOUNTS:
        [row] = [row for row in accounts if row["Account"] == account.publisher_id]
        [rate] = [row for row in rates if (row["Month"], row["Account"]) == ("2026-05", account.publisher_id)]
        paid, euros = total("2026-05", account), total("2026-05", account, currency_code="EUR")
        assert (row["Paying currency"], row["Currency"]) == (account.currency_code, "EUR")
        assert abs(row["Earnings in paying currency"] - paid) <= STEPS[account.currency_code]
        assert abs(row["Earnings"] - euros) <= STEPS["EUR"]
        assert rate["Implied rate"] == pytest.approx(euros / paid, rel=Decimal("0.0001"))
        assert f"EUR, an implied rate of {rate['Implied rate']}" in may.text
    paid_in = sums(totals, "Paying currency", "Earnings in paying currency")
    assert paid_in == {"USD": total("2026-05", MAIN, TWINS), "JPY": total("2026-05", YEN)}


@pytest.mark.parametrize(
    ("month", "day", "share", "short_detail"),
    [("2026-01", SHORT_DAY, "0.1", SHORT_DETAIL), ("2026-02", OVER_DAY, "-0.05", [])],
)
def test_a_remainder_of_either_sign_is_included_under_its_two_names(marts, month, day, share, short_detail):
    closed, by_day = close(marts, month, *ONLY_MAIN), earned(month, MAIN)
    no_app = Decimal(share) * by_day[day,] / 10**6
    unattributed = no_app + sum(Decimal(by_day[each,]) / 10**7 for each in short_detail)
    ([account], _), (apps, _), (networks, _) = (
        table(closed.book[name]) for name in ("Accounts", "Apps", "Ad networks")
    )
    assert closed.lines[0].startswith(f"{month} is final. Earnings: {total(month, MAIN):,} USD.")
    assert sums(apps, "Currency") == sums(networks, "Currency") == {"USD": total(month, MAIN)}
    shown = (
        sums(apps, "App")["No app"],
        sums(networks, "Ad network")["Unattributed"],
        account["Unattributed part of earnings"],
    )
    assert shown == pytest.approx((no_app, unattributed, unattributed), abs=Decimal("0.011"))
    assert "Unattributed" not in sums(apps, "App")
    assert f": {shown[2]:,.2f} USD is unattributed, and included. It is AdMob's totals for {day}, " in closed.lines[1]
    assert (
        f": {shown[0]:,.2f} USD belongs to no app, and is included. It is AdMob's totals for {day}, less"
        in closed.lines[2]
    )
    assert len(closed.lines) == 3

    of_one_app = close(marts, month, "--app", "2048").lines[1]
    assert f"{money(no_app * 10**6):,} USD belongs to no app, and is not included." in of_one_app


@pytest.mark.full
@pytest.mark.parametrize("period", ["2026-03", "2026"])
def test_the_last_sheet_has_what_was_restated(restated, period):
    rows, _ = table(close(restated, period).book.worksheets[-1])
    before = earned(str(RESTATED_DAY), TWINS, by=("APP", "AD_SOURCE"))
    assert {(row["Day"].date(), row["Account"], row["Was final"]) for row in rows} == {
        (RESTATED_DAY, TWINS.publisher_id, "Yes")
    }
    assert len(rows) == sum(map(bool, before.values()))
    assert all(row["New"] == row["Old"] + row["Change"] == pytest.approx(row["Old"] * Decimal("1.25")) for row in rows)
    assert sum(row["Old"] for row in rows) * 10**6 == sum(before.values())


@pytest.mark.full
@pytest.mark.parametrize("period", ["2026-03", "2026-Q1"])
def test_a_booked_workbook_is_kept_and_the_output_gives_old_and_new(marts, restated, tmp_path, period):
    months = FIRST_QUARTER if period == "2026-Q1" else [period]
    old, new = sum(total(each, TWINS) for each in months), sum(total(each, TWINS, sandbox=RESTATED) for each in months)
    booked, second = tmp_path / f"admob-{period}.xlsx", tmp_path / f"admob-{period}-v2.xlsx"
    close(marts, period, *ONLY_TWINS).book.save(booked)  # As when it has been through a spreadsheet.
    content = booked.read_bytes()
    for _ in range(2):
        assert close(restated, period, *ONLY_TWINS).lines[:2] == [
            f"{period} is final. Earnings: {new:,} USD. Workbook: {second.name}",
            f"  Kept {booked.name}, which has other figures: {old:,} USD then, {new:,} USD now ({new - old:+,}).",
        ]
        assert set(tmp_path.iterdir()) == {booked, second}
    assert booked.read_bytes() == content
    assert sums(table(openpyxl.load_workbook(second).active)[1], "Currency") == {"USD": new}


def test_the_same_figures_make_no_second_workbook_though_the_first_had_no_rates(paid_in_yen, tmp_path):
    first = close(paid_in_yen, "2026-05")
    del first.book["Rates"]
    first.book.save("admob-2026-05.xlsx")
    assert close(paid_in_yen, "2026-05").text == first.text
    assert len(list(tmp_path.iterdir())) == 1


def test_a_quarter_that_was_booked_with_another_total_is_kept(marts):
    booked = close(marts, "2026-Q1", *ONLY_TWINS).book
    booked.active.cell(booked.active.max_row, 4).value -= 10
    booked.save("admob-2026-Q1.xlsx")
    headline, kept, *_ = close(marts, "2026-Q1", *ONLY_TWINS).lines
    assert (headline.split()[-1], kept.split()[-1]) == ("admob-2026-Q1-v2.xlsx", "(+10.00).")


def test_money_that_only_moved_between_apps_is_another_figure(marts):
    book = close(marts, "2026-04", *ONLY_MAIN).book
    book["Apps"]["G5"].value += 1
    book["Apps"]["G6"].value -= 1
    book.save("admob-2026-04.xlsx")
    assert "which has the same total, divided otherwise" in close(marts, "2026-04", *ONLY_MAIN).text


def test_an_output_that_was_kept_fails_so_that_no_script_sends_it_on(marts, tmp_path):
    (tmp_path / "mine.xlsx").write_text("something else")
    outcome = marts.run("close", "2026-04", "--output", "mine.xlsx")
    assert (outcome.returncode, "The new figures are in mine-v2.xlsx" in outcome.stderr) == (1, True)
    assert (tmp_path / "mine.xlsx").read_text() == "something else"


def test_an_app_s_close_has_its_figures_and_nothing_of_any_other_app(marts):
    by_app = earned("2026-03", TWINS, by=("APP", "AD_SOURCE"))
    own = {source: micros for (app_id, source), micros in by_app.items() if app_id == IOS.app_id}
    amount = money(sum(own.values()))
    closed = close(marts, "2026-03", "--app", "kites (ios)")
    name = "admob-2026-03-kites-ios.xlsx"
    assert closed.lines == [f"2026-03 is final. Earnings of Kites (iOS): {amount:,} USD. Workbook: {name}"]

    book = closed.book
    cells = [cell for sheet in book for row in sheet.values for cell in row]
    assert not {SECRET.name, "Kites (Android)", SECRET.app_id, ANDROID.app_id} & set(cells)
    assert max(cell for cell in cells if isinstance(cell, float)) == float(amount)
    assert (TWINS.publisher_id, "Final", "USD", float(amount), "USD", float(amount), 0) in book["Accounts"].values
    networks = {row[1]: row[4] for row in book["Ad networks"].values if row[1] in own}
    assert networks == {source: pytest.approx(micros / 1e6, abs=0.01) for source, micros in own.items()}


@pytest.mark.full
def test_postgres_closes_a_quarter_with_its_remainders_and_an_app_with_only_its_restatements(in_postgres):
    quarter = close(in_postgres, "2026-Q1", *ONLY_MAIN)
    euros = sum(total(month, MAIN, currency_code="EUR") for month in FIRST_QUARTER)
    for sheet in ("Accounts", "Apps", "Ad networks"):
        assert sums(table(quarter.book[sheet])[0], "Currency") == {"EUR": pytest.approx(euros, abs=STEPS["EUR"])}
    assert f"belongs to no app, and is included. It is AdMob's totals for {SHORT_DAY}, {OVER_DAY}," in quarter.text
    rows, _ = table(close(in_postgres, "2026-Q1", "--app", IOS.app_id).book["Restatements"])
    assert {(row["Day"].date(), row["App"]) for row in rows} == {(RESTATED_DAY, "Kites (iOS)")}


def test_a_name_that_two_apps_share_is_refused_and_both_can_be_named(marts):
    assert '"Kites (Android)"' in marts.run("close", "2026-03", "--app", "Kites").stderr
    by_app = earned("2026-03", TWINS, by=("APP",))
    both = money(by_app[IOS.app_id,] + by_app[ANDROID.app_id,])
    assert f": {both:,} USD." in close(marts, "2026-03", "--app", IOS.app_id, "--app", "Kites (Android)").text
