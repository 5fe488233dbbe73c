"""`admob verify` on exports of many small rows, and on days whose apps don't add up to AdMob's total."""

from random import Random

import pytest

from integration_tests.finance.studio import MAIN, OVER_DAY, POOR_DAYS, SHORT_DAY, earned
from integration_tests.finance.support import money

NAMES = {app.app_id: app.name for app in MAIN.app_list()}


@pytest.fixture
def verify(marts, tmp_path):
    def run(rows, *options):
        """Each row is a day, an app and micros, which the console rounds."""
        lines = [f"{day}\t{NAMES[app_id]}\t{money(round(micros))}" for (day, app_id), micros in rows]
        (tmp_path / "export.csv").write_text("\n".join(["Date\tApp\tEstimated earnings (USD)", *lines]), "utf-16")
        return marts.run("verify", tmp_path / "export.csv", "--account", MAIN.publisher_id, *options)

    return run


def in_rows_of(cents, figures, scale=1.0):
    """Splits each figure into rows of about so many cents, a few large and many small, as countries are."""
    random, rows = Random(1), []
    for key, micros in figures.items():
        weights = [random.lognormvariate(0, 1) for _ in range(max(1, round(micros / 10_000 / cents)))]
        each = scale * micros / sum(weights)
        rows += [(key, weight * each) for weight in weights]
    return rows


def totals(rows, figures):
    in_file, stored = sum(money(round(micros)) for _, micros in rows), money(sum(figures.values()))
    return f"Total: {in_file:,} USD in the file, {stored:,} USD in the warehouse ({in_file - stored:+,})."


@pytest.mark.parametrize(
    ("period", "scale", "exit_code"),
    [
        (POOR_DAYS, 1, 0),
        (POOR_DAYS, 0.96, 1),
        (POOR_DAYS, 1.01, 1),
        pytest.param("2026-04-01", 1, 0, marks=pytest.mark.full),  # About 50,000 rows.
        pytest.param("2026-04-01", 0.96, 1, marks=pytest.mark.full),
    ],
)
def test_half_a_cent_for_each_row_hides_no_shortfall_and_both_totals_are_printed(verify, period, scale, exit_code):
    figures = earned(period, MAIN, by=("DATE", "APP"))
    rows = in_rows_of(12, figures, scale)
    outcome = verify(rows)
    assert outcome.returncode == exit_code, outcome
    assert totals(rows, figures) in outcome.stdout


def test_figures_that_are_each_a_little_short_differ_together(verify):
    figures = earned("2026-04", MAIN, by=("DATE", "APP"))
    # Four rows may be two cents off by rounding, and each figure is one cent short.
    rows = [(key, part) for key, micros in figures.items() for part in (10**6, 10**6, 10**6, micros - 3_010_000)]
    outcome = verify(rows)
    assert (outcome.returncode, "Differs in 1 of" in outcome.stdout) == (1, True)
    assert "  The figures together: " in outcome.stdout


@pytest.mark.parametrize("scale", [1, 0.96])
def test_rows_that_mostly_round_to_nothing_are_too_fine_to_tell(verify, scale):
    figures = earned(str(POOR_DAYS.first), MAIN, by=("DATE", "APP"))
    rows = in_rows_of(1, figures, scale)
    outcome = verify(rows)
    assert (outcome.returncode, outcome.stdout) == (2, "")
    assert f"{totals(rows, figures)} The file's rows are too fine to tell" in outcome.stderr


WITH_REMAINDERS = earned("2026-01-01..2026-02-28", MAIN, by=("DATE", "APP"))


def test_an_export_agrees_whether_or_not_the_console_gives_the_remainder_to_apps(verify):
    outcome = verify(WITH_REMAINDERS.items())
    assert f"Agrees: {money(sum(WITH_REMAINDERS.values())):,} USD" in outcome.stdout
    assert f"USD of {SHORT_DAY}, {OVER_DAY} belongs to no app in the marts" in outcome.stdout
    as_in_the_marts = {SHORT_DAY: 0.9, OVER_DAY: 1.05}
    rows = [(key, micros * as_in_the_marts.get(key[0], 1)) for key, micros in WITH_REMAINDERS.items()]
    assert verify(rows).returncode == 0


@pytest.mark.parametrize("day", [SHORT_DAY, OVER_DAY])
@pytest.mark.parametrize("error", [50_000, -50_000])
def test_a_remainder_hides_no_difference(verify, day, error):
    key = (day, next(iter(NAMES)))
    outcome = verify((WITH_REMAINDERS | {key: WITH_REMAINDERS[key] + error}).items())
    assert (outcome.returncode, "Differs in 1 of" in outcome.stdout) == (1, True)
    assert f"\n  {day}: " in outcome.stdout


def test_one_app_s_part_of_a_remainder_is_not_guessed(verify):
    rows = [(key, micros) for key, micros in WITH_REMAINDERS.items() if NAMES[key[1]] == "Façade"]
    outcome = verify(rows, "--app", "Façade")
    assert (outcome.returncode, "belong to no app" in outcome.stderr) == (2, True)
