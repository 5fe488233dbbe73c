"""The dashboard of a large studio: its size, and the CPU time to write it and to open it in Chromium."""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from admob_pipeline.transform import Dbt
from admob_pipeline.warehouse import Warehouse
from benchmarks.harness import measure, print_header, print_row

ADMOB = Path(sys.executable).with_name("admob")
OFFLINE_FLAGS = (Path(__file__).parents[1] / "scripts/chromium-offline-flags.txt").read_text().splitlines()
OPENINGS = 3

# The demo's marts give the tables their columns, and these rows replace theirs: every combination on every day.
GROW = """
    use admob_marts;
    create temp table app_days as
    select current_date - day::int as date_day, 'pub-1' as publisher_id, 'ca-app-pub-1~' || app as app_id,
        'App ' || app as app_name, 'USD' as currency_code, false as is_remainder, app
    from range(1, {days} + 1) as days(day), range(1, {apps} + 1) as apps(app);

    create temp macro members(amount) as table
    select app_days.* exclude (app), member, app_id || '/' || member as own_id,
        (2e9 / app / member * (1 + hash(date_day, app, member) % 1000 / 5000))::bigint as estimated_earnings_micros,
        estimated_earnings_micros // (4000 + hash(app, member, date_day) % 2000)::int as impressions
    from app_days, range(1, amount + 1) as members(member);
"""
REQUESTS = "impressions * 2 as ad_requests, impressions * 3 // 2 as matched_requests"
COUNTRY = "chr(65 + member::int // 26) || chr(65 + member::int % 26) as country"
SOURCE = "'Source ' || member % 12 as ad_source_id, ad_source_id as ad_source_name"
OWN = "* exclude (member, own_id)"
ROWS = {
    "admob__app_report": f"select {OWN}, {REQUESTS}, 'Android' as platform from members(1)",
    "admob__ad_unit_report": f"""
        select {OWN}, {REQUESTS}, own_id as ad_unit_id, 'Unit ' || member as ad_unit_name from members(17)""",
    "admob__ad_source_report": f"select {OWN}, {REQUESTS}, {SOURCE} from members(12)",
    "admob__country_report": f"select {OWN}, {COUNTRY} from members(200)",
    "admob__ad_source_instance_report": f"""
        select {OWN}, {REQUESTS}, {SOURCE}, own_id as ad_source_instance_id, app_id as mediation_group_id
        from members(24)""",
    "admob__detail": f"""
        select * exclude (member, own_id, app_name), {COUNTRY}, 'Source ' || member % 12 as ad_source_id,
            app_id || '/' || member % 17 as ad_unit_id, 'banner' as format
        from members(200) where date_day > current_date - 40""",
    "admob__days": """
        select stream as stream_name, publisher_id, date_day, currency_code, true as is_complete, false as is_arriving,
            stream = 'daily_totals' as is_revenue_source, count(*) as row_count, now() as read_at,
            true as is_finished, true as is_settled, 0 as unattributed_micros,
            sum(estimated_earnings_micros) as estimated_earnings_micros, sum(impressions) as impressions
        from admob__app_report, (values ('daily_totals'), ('mediation_reports')) as own(stream) group by all""",
    "admob__apps": """
        select distinct publisher_id, app_id, app_name, app_name as app_label, platform, true as has_rows
        from admob__app_report""",
    "admob__months": """
        select distinct date_trunc('month', date_day) as date_month, publisher_id, true as is_final
        from admob__app_report""",
    "admob__monthly_close": """
        select date_trunc('month', date_day) as date_month, publisher_id, app_id, currency_code, true as is_final,
            sum(estimated_earnings_micros) as estimated_earnings_micros, sum(impressions) as impressions
        from admob__app_report group by all""",
}
EMPTIED = ("admob__anomalies", "admob__restatements", "admob__waterfall_lines", "app_profit_report")


def grow(warehouse: Warehouse, days: int, apps: int) -> None:
    with warehouse.connect() as session:
        session.execute(GROW.format(days=days, apps=apps))
        for mart in (*ROWS, *EMPTIED):
            session.execute(f"create table new as from {mart} limit 0")
            if mart in ROWS:
                session.execute(f"insert into new by name {ROWS[mart]}")
            is_view = session.query("select 1 from duckdb_views() where view_name = %s", mart)
            session.execute(f"drop {'view' if is_view else 'table'} {mart}; alter table new rename to {mart}")
    with Dbt(warehouse) as dbt:
        if failures := dbt.build("--select", "admob__norms", "--resource-type", "model", "--full-refresh").failures:
            raise SystemExit("\n".join(failures))


def opening(page: Page, address: str) -> tuple[float, float]:
    """Seconds until the figures are painted: of the main thread's CPU, and on the clock."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    started = time.monotonic()
    page.goto(address)
    page.wait_for_selector("main:not([aria-busy]) #summary")
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    seconds = time.monotonic() - started
    metrics = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
    page.close()
    return metrics["ThreadTime"], seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--demo", type=Path, default=Path("admob-demo/admob.duckdb"), help="made by `admob demo`")
    parser.add_argument("--days", type=int, default=1096)
    parser.add_argument("--apps", type=int, default=30)
    options = parser.parse_args()
    if not options.demo.exists():
        raise SystemExit(f"There is no {options.demo}. Run `admob demo` first.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE_FLAGS)
        large = Path(shutil.copy(options.demo, folder))
        grow(Warehouse.parse(large), options.days, options.apps)
        print_header("Data", "MB", "To write, CPU s", "Peak MB", "To open, CPU s", "To open, s")
        for name, database in {"The demo": options.demo, f"{options.days:,} days, {options.apps} apps": large}.items():
            page = Path(folder, "dashboard.html")
            writing = measure([ADMOB, "dashboard", "--destination", database, "--output", page])
            openings = [opening(browser.new_page(), page.as_uri()) for _ in range(OPENINGS)]
            print_row(
                name,
                f"{page.stat().st_size / 1e6:.2f}",
                f"{writing.cpu_seconds:.1f}",
                f"{writing.peak_mb:,.0f}",
                f"{median(cpu_seconds for cpu_seconds, _ in openings):.2f}",
                f"{median(seconds for _, seconds in openings):.2f}",
            )


if __name__ == "__main__":
    main()
