"""`admob verify`, on exports made from the sandbox's own totals in each shape that the console is known to write."""

from datetime import date
from decimal import ROUND_HALF_UP, Decimal

import pytest

from integration_tests.finance.studio import EMPTY_DAY, MAIN, SANDBOX, TWINS, YEN, Marts

FIRST, CHANGED, LAST = date(2026, 6, 1), date(2026, 6, 6), date(2026, 6, 10)
PERIOD = ("--from", FIRST, "--to", LAST)
# The columns, the header, the delimiter, the decimal mark and the encoding.
SHAPES = {
    "by date": (("DATE",), "Date\tEstimated earnings (USD)\tObserved eCPM (USD)\tRequests", "\t", ".", "utf-16"),
    "by app": (("APP",), "Aplicativo\tGanhos estimados (USD)\tARPDAU (USD)\tARPDAU (USD)", "\t", ",", "utf-16"),
    "saved again": (
        ("APP", "DATE", "FORMAT"),
        "App,Date,Format,Est. earnings (USD),CTR (%) (%),Clicks",
        ",",
        ".",
        "utf-8",
    ),
    "unknown language": (("DATE", "APP", "COUNTRY"), "Päivä;Sovellus;Maa;Tulot (USD);A (USD);B", ";", ",", "cp1252"),
}


@pytest.fixture
def verify(marts, tmp_path):
    def run(text, *options, encoding="utf-16", against=marts):
        (tmp_path / "export.csv").write_bytes(text.encode(encoding))
        return against.run("verify", tmp_path / "export.csv", *options)

    return run


def export(shape, account=MAIN, error=0, step="0.01", last=LAST, currency=None):
    """`error` is added to one row: of the changed day, and of the first app."""
    by, header, delimiter, mark, _ = SHAPES[shape]
    names = {app.app_id: f'"{app.name}"' if delimiter in app.name else app.name for app in account.app_list()}
    lines = [header.replace("USD", currency or account.currency_code)]
    for key, micros in SANDBOX.totals(by=by, publisher_id=account.publisher_id, start=FIRST, end=last).items():
        values, amount = (
            dict(zip(by, key, strict=True)),
            (Decimal(micros) / 10**6).quantize(Decimal(step), ROUND_HALF_UP),
        )
        if values.get("DATE", CHANGED) == CHANGED and values.get("APP", next(iter(names))) == next(iter(names)):
            amount, error = amount + Decimal(error), 0
        lines.append(
            delimiter.join([*(str(names.get(v, v) or "") for v in key), str(amount).replace(".", mark), "", ""])
        )
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("shape", "options", "named"),
    [
        ("by date", ("--account", MAIN.publisher_id), "2026-06-06"),
        ("by app", PERIOD, "Kites, the Game"),
        ("saved again", (), "2026-06-06 Kites, the Game"),
        ("unknown language", (), "2026-06-06 Kites, the Game"),
    ],
)
def test_a_true_export_agrees_and_a_false_one_has_its_one_change_named(verify, shape, options, named):
    true = verify(export(shape), *options, encoding=SHAPES[shape][-1])
    micros = sum(SANDBOX.totals(start=FIRST, end=LAST).values())
    assert true.returncode == 0
    assert f"Agrees: {micros / 1e6:,.2f} USD" in true.stdout
    false = verify(export(shape, error="0.05"), *options, encoding=SHAPES[shape][-1])
    assert false.returncode == 1
    assert [line.partition(":")[0].strip() for line in false.stdout.splitlines() if line.startswith("  ")] == [named]


def test_a_day_that_the_file_lacks_differs(verify):
    lines = [line for line in export("by date", YEN).splitlines() if str(CHANGED) not in line]
    outcome = verify("\n".join(lines))
    assert (outcome.returncode, "2026-06-06: no row in the file" in outcome.stdout) == (1, True)


def test_an_empty_export_agrees_only_with_days_that_earned_nothing(verify):
    header = "Fecha\tIngresos estimados (JPY)\tImpresiones"
    assert "The file has no rows" in verify(header).stderr
    assert verify(header, "--from", EMPTY_DAY, "--to", EMPTY_DAY).returncode == 0
    outcome = verify(header, "--from", EMPTY_DAY, "--to", "2026-05-21")
    assert (outcome.returncode, "2026-05-21: no row" in outcome.stdout) == (1, True)
    assert f"{EMPTY_DAY}:" not in outcome.stdout


def test_yen_may_be_rounded_to_whole_yen_and_dollars_may_not(verify):
    assert verify(export("by date", YEN, step="1")).returncode == 0
    assert verify(export("by date", YEN, step="1", error=2)).returncode == 1
    assert verify(export("by date", step="1"), "--account", MAIN.publisher_id).returncode == 1


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (export("by date"), (), f"Add --account: {MAIN.publisher_id}, {TWINS.publisher_id}."),
        (export("by date"), ("--account", "pub-9"), 'no account "pub-9"'),
        (export("by app"), (), "no date column, so it doesn't say its period"),
        (export("by app"), ("--month", "2025-Q4"), "The marts lack 2025-10-01 to 2025-12-31"),
        (export("by app"), ("--from", FIRST, "--to", "2026-06-15"), "2026-06-15 was still arriving"),
        (export("by app"), ("--month", "June"), '"June" is not a month'),
        (export("by date", currency="EUR"), ("--account", MAIN.publisher_id), "The file is in EUR"),
        (export("saved again").replace("Façade", "Facades"), (), 'No app is called "Facades"'),
    ],
    ids=range(8),
)
def test_what_the_file_does_not_settle_is_asked_for(verify, text, options, cause):
    outcome = verify(text, *options)
    assert (outcome.returncode, outcome.stdout) == (2, "")
    assert cause in outcome.stderr


def test_a_missing_file_or_warehouse_is_no_difference(verify, marts, tmp_path):
    assert verify(export("by date"), against=Marts(tmp_path / "none.duckdb")).returncode == 2
    assert marts.run("verify", tmp_path / "none.csv").returncode == 2


def test_a_renamed_app_can_be_named(verify):
    renamed = export("saved again").replace("Façade", "a=b")
    assert verify(renamed, "--name", f"a=b={MAIN.app_list()[1].app_id}").returncode == 0


def test_namesakes_are_added_up_or_asked_about(verify):
    both, android = export("by app", TWINS), TWINS.app_list()[0].app_id
    options = (*PERIOD, "--account", TWINS.publisher_id)
    assert "Added up the apps that share a name: Kites." in verify(both, *options).stdout
    assert verify(both, *options).returncode == 0
    one = "\n".join(both.splitlines()[:2])
    assert f'"Kites" could be {android} for Kites (Android' in verify(one, *options).stderr
    assert verify(one, *options, "--app", android).returncode == 0


def test_a_day_that_is_still_arriving_is_left_out(verify):
    outcome = verify(export("saved again", last=date(2026, 6, 15)) + "\nFaçade,2026-06-15,banner,99.00,,")
    assert (outcome.returncode, "Left out 2026-06-15" in outcome.stdout) == (0, True)


def test_converted_marts_are_compared_by_each_days_total_in_the_accounts_currency(verify, paid_in_yen):
    def in_yen(error):
        lines = ["App,Date,Est. earnings (JPY)"]
        for (day, _), micros in SANDBOX.totals(by=("DATE", "FORMAT"), start=FIRST, end=LAST).items():
            lines.append(f"Façade,{day},{150 * micros / 1e6 + error * (day == CHANGED):.2f}")
        return verify("\n".join(lines), against=paid_in_yen)

    outcome = in_yen(error=0)
    assert (outcome.returncode, "Compared no single app" in outcome.stdout) == (0, True)
    assert "  2026-06-06: " in in_yen(error=1).stdout


@pytest.mark.full
def test_postgres_that_admob_converted_to_euros_is_compared_too(verify, in_postgres):
    assert verify(export("saved again"), against=in_postgres).returncode == 0
    assert "  2026-06-06: " in verify(export("saved again", error=1), against=in_postgres).stdout
