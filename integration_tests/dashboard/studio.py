"""The accounts that the dashboard's tests sync, and the figures that the page should have for them."""

import json
import shlex
import sys
from datetime import UTC, date, datetime, timedelta

import pytest

from admob_sandbox import Account, Sandbox, google_ads
from integration_tests.pipeline import running

# In Los Angeles it is 22:00 on 1 January, and December has just finished. Asia has finished 1 January too.
NOW = datetime(2027, 1, 2, 6, tzinfo=UTC)
NOVEMBER = {"start": date(2026, 11, 1), "end": date(2026, 11, 30)}
DECEMBER = {"start": date(2026, 12, 1), "end": date(2026, 12, 31)}

DOLLARS, EUROS, YEN, POUNDS, DONG = (f"pub-100000000000000{number}" for number in range(1, 6))
HISTORY_DAYS, EURO_HISTORY_DAYS, YEN_HISTORY_DAYS = 84, 20, 400
GOOGLE_ADS_DAYS = 96  # As with default settings, it reaches further back than the account in dollars.

# What happened, and how many days ago.
APP_FELL, RESTATED, ALL_APPS_FELL, ORDINARY = 17, 20, 27, 23  # In dollars.
DORMANT_SINCE = 5  # In euros, when the account was too young for an alert.
ROWS_SHORT, ROWS_OVER, NO_ROWS = (10, 1), (16, 14), 45  # In pounds.

NOTHING = "\N{EN DASH}"
SCRIPT = "<script>alert(1)</script>"
MARKUP = '</script><!-- <a href="x"><b>%{y}</b></a> &amp; {{ 1 + 1 }} <img src=x onerror=alert(2)>'
APP_NAMES = (SCRIPT, MARKUP, "Namesake", "Namesake", "Namesake")
FORMULAS = ("=SUM(A1)", "+1", "-2", "@cmd", 'Ünï, "quoted"\nゲーム')


def new_studio():
    """The sandbox, stopped at NOW. Each account has a currency of its own, and so a view of its own."""

    def small(publisher_id, zone, currency, **settings):
        return Account(publisher_id, zone, currency, has_incident=False, **{"rows_per_day": 10} | settings)

    pacific = "America/Los_Angeles"
    accounts = [
        Account(DOLLARS, pacific, rows_per_day=80, history_days=HISTORY_DAYS, apps=5, app_names=APP_NAMES),
        small(EUROS, pacific, "EUR", history_days=EURO_HISTORY_DAYS, apps=2),
        small(YEN, "Asia/Tokyo", "JPY", history_days=YEN_HISTORY_DAYS, apps=1, rows_per_day=4),
        small(POUNDS, pacific, "GBP", history_days=55, apps=3),
        small(DONG, "Asia/Ho_Chi_Minh", "VND", history_days=35, apps=5, app_names=FORMULAS, rows_per_day=20),
    ]
    sandbox = Sandbox(accounts, clock=lambda: NOW)
    sandbox.plant_incident(day(APP_FELL), {"APP": sandbox.apps()[1].app_id}, volume=0.59)
    sandbox.plant_incident(day(ALL_APPS_FELL), {}, price=0.62)
    for each in each_day(DORMANT_SINCE, 0):
        sandbox.restate(each, EUROS, remove=1)
    # The apps' totals are 1% short of the account's, and the detail is 2% short of those.
    sandbox.shorten_detail(0.01, POUNDS, each_day(*ROWS_SHORT))
    sandbox.shorten_detail(0.02, POUNDS, each_day(*ROWS_SHORT), dimension="AD_SOURCE")
    sandbox.shorten_detail(-0.004, POUNDS, each_day(*ROWS_OVER))
    sandbox.shorten_detail(-0.005, POUNDS, each_day(*ROWS_OVER), dimension="AD_SOURCE")
    sandbox.shorten_detail(1, POUNDS, [day(NO_ROWS)])
    return sandbox


def google_ads_config(sandbox):
    """The accounts in dollars and in pounds advertise in their own currencies, and that in dong pays in francs."""
    config = google_ads.stand_in_config(sandbox, start_date=str(day(GOOGLE_ADS_DAYS)))
    dollars, _euros, _yen, pounds, dong = config["customers"]
    pounds |= {"apps": pounds["apps"][:1]}
    dong |= {"apps": dong["apps"][:2], "currency_code": "CHF"}
    return config | {"customers": [dollars, pounds, dong]}


def sync(sandbox, database, *options, ads=None, exit_code=0, **settings):
    """The real command. `ads` is the stand-in's config."""
    if ads is not None:
        path = database.with_name("ads.json")
        path.write_text(json.dumps(ads))
        stand_in = shlex.join([sys.executable, "-m", "admob_sandbox.google_ads"])
        options = (f"--google-ads-config={path}", f"--google-ads-command={stand_in}", *options)
    config = sandbox.config(**{"start_date": str(day(YEN_HISTORY_DAYS))} | settings)
    # An app with so few rows can lose a third of its revenue by chance.
    options = ("--streams=apps,daily_totals,mediation_reports", "--drop-percent=90", *options)
    with pytest.MonkeyPatch.context() as patch:
        running.run_connector_here(patch)
        result = running.sync(config, database, *options)
    assert result.returncode == exit_code, result.stderr


def day(ago):
    """Before today in Los Angeles."""
    return date(2027, 1, 1) - timedelta(ago)


def each_day(first, last):
    return [day(ago) for ago in range(first, last - 1, -1)]


def written(when):
    """As the page writes a day."""
    return f"{when:%b} {when.day}, {when.year}"


def days_ago(first, last=1):
    """A range for `totals`, by default up to yesterday."""
    return {"start": day(first), "end": day(last)}


def money(micros, sign="$"):
    """As the page writes it."""
    return f"{sign}{(micros + 5000) // 10_000 / 100:,.2f}"


def spent(config, is_counted, start, end):
    """The stand-in's cost in micros, for the facts that `is_counted` accepts."""
    costs = google_ads.totals(config, lambda fact: "all" if start <= fact.day <= end and is_counted(fact) else None)
    return sum(costs.values())


def total(sandbox, metric="ESTIMATED_EARNINGS", app=None, **where):
    amounts = sandbox.totals(by=("APP",), metric=metric, **where)
    return sum(amount for (app_id,), amount in amounts.items() if app in (None, app_id))
