"""`admob demo`: two syncs of the sandbox with a restatement between them, checked against the sandbox's own totals."""

import shlex
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from admob_pipeline.answers.digest import digest_lines
from admob_pipeline.answers.explain import explain_revenue, lines
from admob_pipeline.cli.display import show_progress, table
from admob_pipeline.common.child import scratch_folder
from admob_pipeline.common.config import write_config
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.files import expand_home
from admob_pipeline.common.money import exact
from admob_pipeline.common.terminal import say
from admob_pipeline.dashboard import write_dashboard
from admob_pipeline.google_ads import GoogleAds
from admob_pipeline.load.origin import has_account_rows
from admob_pipeline.monitor import read_digest
from admob_pipeline.sync.run import Plan, run_sync
from admob_pipeline.warehouse import MARTS_SCHEMA, RAW_SCHEMA, SCHEMAS, DuckDB, Warehouse, quote
from admob_sandbox import Account, Sandbox
from admob_sandbox.google_ads import stand_in_config
from source_admob.config import clean

# No other command gives an account this id, so it tells the demo's database from any other.
ACCOUNT = Account("pub-1000000000000000", history_days=90)
RESTATED_DAYS_AGO = 5
GOOGLE_ADS_HEAD_START = timedelta(30)  # Two sources seldom begin on the same day.
STAND_IN = (sys.executable, "-P", "-m", "admob_sandbox.google_ads")
MARKER_TABLE = "made_by_admob_demo"

_DETAIL = ("DATE", "APP", "AD_UNIT", "COUNTRY", "PLATFORM", "FORMAT")
# Each table, with the sandbox's report and dimensions that it should equal.
CHECKED = {
    (RAW_SCHEMA, "network_reports"): ("network", _DETAIL),
    (RAW_SCHEMA, "mediation_reports"): ("mediation", (*_DETAIL, "AD_SOURCE", "AD_SOURCE_INSTANCE", "MEDIATION_GROUP")),
    (RAW_SCHEMA, "daily_totals"): ("mediation", ("DATE", "APP")),
    (MARTS_SCHEMA, "admob__app_report"): ("mediation", ("DATE", "APP")),
    (MARTS_SCHEMA, "admob__country_report"): ("mediation", ("DATE", "APP", "COUNTRY")),
}
GOOGLE_ADS_MARTS = ("google_ads__ad_view", "google_ads__keyword_view", "app_profit_report")


def demo(
    directory: Annotated[Path, typer.Option(metavar="DIR", help="Where to leave its files.")] = Path("admob-demo"),
) -> None:
    """Run the whole job against a local sandbox, with no account and no network."""
    warehouse, page = DuckDB.from_path(directory / "admob.duckdb"), expand_home(directory) / "dashboard.html"
    start_afresh(warehouse)
    # With a running clock, the sandbox's figures for today would grow between a read and its check.
    now = datetime.now(UTC)
    with Sandbox([ACCOUNT], clock=lambda: now) as sandbox, scratch_folder() as folder, show_progress() as progress:
        first_day = sandbox.today() - timedelta(ACCOUNT.history_days)
        config = clean(sandbox.config(start_date=first_day.isoformat()))
        google_ads = folder / "google-ads.json"
        write_config(google_ads, stand_in_config(sandbox, start_date=str(first_day - GOOGLE_ADS_HEAD_START)))
        plan = Plan(config, google_ads=GoogleAds(STAND_IN, google_ads))

        say(f"First sync: a made-up game studio, from {first_day} to today")
        run_sync(plan, warehouse, progress)

        restated = sandbox.today() - timedelta(RESTATED_DAYS_AGO)
        sandbox.restate(restated, scale=1.04, remove=0.03)
        say("", f"Second sync: after the sandbox restated {restated} and withdrew some of its rows")
        if run_sync(plan, warehouse, progress).dates != {str(restated)}:
            raise AdmobError(f"That sync should have loaded {restated} alone. Please report this as a bug.")

        progress("Writing the dashboard")
        write_dashboard(warehouse, page)
    compare(warehouse, sandbox, first_day)
    for mart in GOOGLE_ADS_MARTS:
        rows = warehouse.query(f"select count(*) as total from {quote(MARTS_SCHEMA, mart)}")[0]["total"]
        print(f"{mart}: {rows:,} rows, from a stand-in for Google Ads")
    say("", f"Warehouse: {warehouse}", f"Dashboard: {page.resolve().as_uri()}")
    incident, destination = str(sandbox.incident_days()[0]), f"--destination {shlex.quote(str(warehouse))}"
    say("", f"admob explain {incident} {destination}", *lines(explain_revenue(warehouse, incident)))
    say("", f"admob digest {destination}", *digest_lines(read_digest(warehouse)))


def compare(warehouse: Warehouse, sandbox: Sandbox, first_day: date) -> None:
    """Prints each table's rows and revenue beside the sandbox's, and raises if any differ."""
    rows = []
    for (schema, name), (report, dimensions) in CHECKED.items():
        [row] = warehouse.query(
            f"select count(*) as total, sum(estimated_earnings_micros) as micros from {quote(schema, name)}"
        )
        amounts = sandbox.totals(report, by=dimensions, start=first_day)
        stored_micros, expected_micros = int(row["micros"] or 0), sum(amounts.values())
        is_same = row["total"] == len(amounts) and stored_micros == expected_micros
        counts = (f"{row['total']:,}", f"{len(amounts):,}")
        money = (f"{exact(stored_micros):,}", f"{exact(expected_micros):,}")
        rows.append((name, *counts, *money, "same" if is_same else "DIFFERS"))
    print("", *table(["Table"], ("Rows", "Sandbox", "Revenue, USD", "Sandbox", ""), rows), "", sep="\n")
    if wrong := [name for name, *_, verdict in rows if verdict != "same"]:
        raise AdmobError(f"These tables differ from the sandbox: {', '.join(wrong)}. Please report this as a bug.")


def start_afresh(warehouse: DuckDB) -> None:
    with warehouse.lock():
        if warehouse.path.exists() and not _holds_only_the_demo(warehouse):
            raise AdmobError(
                f"{warehouse} holds data that the demo didn't make, so it was left alone. Choose another --directory."
            )
        Path(f"{warehouse.path}.wal").unlink(missing_ok=True)
        warehouse.path.unlink(missing_ok=True)
        warehouse.execute(f"create table {MARKER_TABLE} as select now() as made_at")


def _holds_only_the_demo(warehouse: DuckDB) -> bool:
    """A user may have synced a real account into the demo's file, or made tables of their own in it."""
    with warehouse.connect(read_only=True) as session:
        tables = session.query("select table_schema, table_name from information_schema.tables")
        others = [table["table_name"] for table in tables if table["table_schema"] not in SCHEMAS]
        return others == [MARKER_TABLE] and not has_account_rows(session, other_than=ACCOUNT.publisher_id)
