"""The one reader of the marts: it opens and guards them, and gives days, months, accounts, apps and norms."""

from admob_pipeline.marts.accounts import choose_accounts, read_accounts
from admob_pipeline.marts.apps import App, find_app, find_apps, read_apps
from admob_pipeline.marts.days import Day, last_finished_day, last_finished_days, mart, read_days, read_days_in
from admob_pipeline.marts.months import Month, read_months
from admob_pipeline.marts.names import Names
from admob_pipeline.marts.norms import read_norms
from admob_pipeline.marts.reader import has_marts, open_marts

__all__ = [
    "App",
    "Day",
    "Month",
    "Names",
    "choose_accounts",
    "find_app",
    "find_apps",
    "has_marts",
    "last_finished_day",
    "last_finished_days",
    "mart",
    "open_marts",
    "read_accounts",
    "read_apps",
    "read_days",
    "read_days_in",
    "read_months",
    "read_norms",
]
