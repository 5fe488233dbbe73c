"""Users' names stay text, and tell their owners apart."""

import re

import pytest

from integration_tests.dashboard import variants
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import DOLLARS, FORMULAS, MARKUP, SCRIPT, days_ago, total

PLANTED = "main script, main img, main b, main a"


def test_an_app_named_like_a_script_shows_as_text(dashboard, studio):
    assert {SCRIPT, MARKUP} <= {row["title"] for row in dashboard.rows("apps")}
    for section in ("ad-units", "profit", "ads", "anomalies", "why"):
        assert SCRIPT in dashboard.text(section)
    dashboard.pick(App=f"{SCRIPT} (Android)")
    assert SCRIPT in dashboard.text("scope")
    assert f"{SCRIPT} (Android) earned" in dashboard.tip(studio.incident_days()[0])
    assert dashboard.page.locator(PLANTED).count() == 0


@pytest.mark.full
def test_every_other_name_and_a_failures_cause_show_as_text(variant, studio):
    dashboard = variant(variants.troubled)
    for section in (*variants.NAMES, "notices"):
        assert MARKUP in dashboard.text(section)
    assert MARKUP in dashboard.tip(studio.incident_days()[0])
    assert dashboard.page.locator(PLANTED).count() == 0


def test_names_stay_text_in_a_download(dashboard):
    rows = dashboard.follow("currency=VND&period=last-7").download("apps")
    assert {row["App"] for row in rows} == {"'=SUM(A1)", "'+1", "'-2", "'@cmd", FORMULAS[-1]}
    assert all(re.fullmatch(r"-?\d+\.\d{6}", row["Change"]) for row in rows)


@pytest.mark.full
def test_rows_are_named_for_people(dashboard, studio):
    by_country = studio.totals(by=("COUNTRY",), **days_ago(30))
    countries = {row["title"]: micros(row["Revenue"]) for row in dashboard.all_rows("countries")}
    assert countries["United States"] == by_country["US",]
    assert countries["Unknown country"] == by_country[None,]

    first, second, third = studio.apps()[2:]
    namesakes = {row["detail"]: micros(row["Revenue"]) for row in dashboard.rows("apps") if row["title"] == "Namesake"}
    details = {"iOS": second} | {f"Android, {DOLLARS}, {app.app_id}": app for app in (first, third)}
    assert namesakes == {text: total(studio, app=app.app_id, **days_ago(30)) for text, app in details.items()}
