"""The schemas and tables that the pipeline makes, and how a name is written in SQL."""

from collections.abc import Iterable

RAW_SCHEMA = "admob_raw"
GOOGLE_ADS_SCHEMA = "google_ads_raw"
STAGING_SCHEMA = "admob_staging"
MARTS_SCHEMA = "admob_marts"
# A warehouse that release 0.1.0 wrote also has `admob_loading`.
SCHEMAS = (RAW_SCHEMA, GOOGLE_ADS_SCHEMA, STAGING_SCHEMA, MARTS_SCHEMA, "admob_loading")

RECEIPTS_TABLE = "report_days"
RUNS_TABLE = "admob_sync_runs"
POSTS_TABLE = "_posted_alerts"


def quote(*names: str) -> str:
    """A dotted SQL name from its parts."""
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def listed(columns: Iterable[str]) -> str:
    """Columns' names, quoted, with commas between."""
    return ", ".join(map(quote, columns))
