"""Changes to a copy of the studio's warehouse. Each gives one page, which many tests read.

The changes in one function don't bear on each other. `patch` lasts while the page is made.
"""

from contextlib import suppress

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.dashboard import answers, series
from admob_pipeline.monitor.runs import recorded_run
from integration_tests.dashboard.studio import DOLLARS, DONG, EUROS, MARKUP, POUNDS, YEN, day

HUGE = 2**53 + 1
DECLINE_BEGAN = day(36)
# By the id of the section that shows it: a mart, and a column of names.
NAMES = {
    "apps": ("admob__apps", "app_name"),
    "ad-units": ("admob__ad_unit_report", "ad_unit_name"),
    "ad-sources": ("admob__ad_source_report", "ad_source_name"),
    "countries": ("admob__country_report", "country"),
    "anomalies": ("admob__anomalies", "app_name"),
    "ads": ("google_ads__ad_view", "campaign_name"),
    "keywords": ("google_ads__keyword_view", "keyword"),
    "campaigns": ("google_ads__campaign_report", "customer_name"),
    "waterfall": ("admob__ad_source_instance_report", "ad_source_instance_name"),
    "restatements": ("admob__restatements", "ad_source_name"),
}


def run(warehouse, statements, *parameters):
    with warehouse.connect() as session:
        session.execute("use admob_marts")
        session.execute(statements, *parameters)


def for_each_mart(warehouse, columns, statement):
    """`statement` has {mart} in it, and runs on each table that has all of the columns."""
    with warehouse.connect() as session:
        tables = session.query("select table_name from duckdb_tables() where schema_name = 'admob_marts'")
        for name in (row["table_name"] for row in tables):
            if set(columns) <= set(session.columns("admob_marts", name)):
                session.execute(statement.format(mart=f"admob_marts.{name}"))


def count_in_dollars(warehouse, publisher_id):
    """Makes a second account of the first one's currency, with its amounts as they are."""
    statement = f"update {{mart}} set currency_code = 'USD' where publisher_id = '{publisher_id}'"
    for_each_mart(warehouse, ("currency_code", "publisher_id"), statement)


def forget(warehouse, condition):
    """As if these days of accounts had never been read."""
    for_each_mart(warehouse, ("date_day", "publisher_id"), f"delete from {{mart}} where {condition}")


def add_iceland(warehouse, studio):
    """It earned $500 eight days ago, and a cent on other days. AdMob's totals don't have it."""
    app = studio.apps()[0].app_id
    statement = f"""
        insert into admob__country_report by name
        select date_day, publisher_id, app_id, currency_code, 'IS' as country, 1 as impressions, false as is_remainder,
            case when date_day = '{day(8)}' then 5e8 else 1e4 end as estimated_earnings_micros
        from admob__app_report where app_id = '{app}'
    """
    run(warehouse, statement)


def joined(warehouse, studio, patch):
    """A second account counts in dollars, as do all of Google Ads', and the file is too large to name every member."""
    patch.setattr(series, "MOST_POINTS", 1500)
    patch.setattr(series, "FEWEST_MEMBERS", 1)
    patch.setattr(answers, "MOST_APP_FORECASTS", 100)
    count_in_dollars(warehouse, EUROS)
    add_iceland(warehouse, studio)
    run(warehouse, "update google_ads__campaign_report set currency_code = 'USD', customer_name = 'Studio'")
    run(warehouse, "update google_ads__ad_view set currency_code = 'USD', customer_name = 'Studio'")


def unusual(warehouse, studio, _patch):
    """Figures that the sandbox doesn't give, none of which is urgent."""
    add_iceland(warehouse, studio)
    first, second = (app.app_id for app in studio.apps()[:2])
    statements = f"""
        -- Each day in yen is more than a float holds.
        update admob__app_report set estimated_earnings_micros = {HUGE} where publisher_id = '{YEN}';

        -- The second app loses 1.5% of its eCPM a day for five weeks.
        update admob__norms
        set estimated_earnings_micros = estimated_earnings_micros * (1 - 0.015 * (date_day - date '{DECLINE_BEGAN}'))
        where app_id = '{second}' and date_day > '{DECLINE_BEGAN}';

        -- One ad source's lines are weak, and the first app isn't approved.
        update admob__waterfall_lines set is_weak = ad_source_name = 'AppLovin';
        update admob__app_approvals set approval_state = if(app_id = '{first}', 'IN_REVIEW', 'APPROVED');

        -- Ad units' requests add up only until ten days ago.
        update admob__ad_unit_report set ad_requests = case when date_day < '{day(10)}' then 4 * matched_requests end;

        -- Of 18 apps that spend $10, the first three earn less than that.
        delete from app_profit_report;
        insert into app_profit_report by name
        select date '{day(3)}' as date_day, '{DOLLARS}' as publisher_id, 'app-' || number as app_id,
            'USD' as currency_code, 'matched' as match_status, false as is_remainder,
            number * 3e6 as estimated_earnings_micros, 10e6 as cost_micros, number * 3e6 - 10e6 as profit_micros
        from range(1, 19) as apps(number);

        -- Twenty restatements, which cut and add a micro in turn.
        create or replace table admob__restatements as
        select * exclude (number) replace (
            100 as old_earnings_micros, case when number % 2 = 0 then 99 else 101 end as new_earnings_micros,
            1 as change_micros, chr(65 + number::int) as restatement_id
        )
        from (from admob__restatements where currency_code = 'USD' limit 1), range(20) as copies(number);
    """
    run(warehouse, statements)


def troubled(warehouse, _studio, _patch):
    """The data has flaws, every name is markup, and so is the cause of a failed sync."""
    count_in_dollars(warehouse, EUROS)
    forget(warehouse, f"publisher_id = '{EUROS}' and date_day > '{day(10)}'")
    forget(warehouse, f"publisher_id = '{POUNDS}' and date_day = '{day(3)}'")
    statements = f"""
        update admob__reconciliation set is_mismatch = true where date_day = '{day(10)}';
        update admob__reconciliation set is_accepted = true where date_day = '{day(30)}' and publisher_id = '{DOLLARS}';
        insert into admob__rejected_rows (id) values ('a'), ('b'), ('c');
        delete from admob__monthly_close where date_month = '2026-02-01';
        delete from admob__months where date_month = '2026-02-01';
        update admob__country_report set estimated_earnings_micros = estimated_earnings_micros + 1
        where publisher_id = '{YEN}' and date_day = '{day(5)}';
        delete from google_ads__campaign_report where date_day > '{day(10)}';
        delete from google_ads__ad_view where date_day > '{day(12)}';
    """
    run(warehouse, statements)
    for mart, column in NAMES.values():
        run(warehouse, f"update {mart} set {column} = %s", MARKUP)
    with suppress(AdmobError), warehouse.lock() as locked, recorded_run(locked):
        raise AdmobError(MARKUP)


def fallen(warehouse, _studio, _patch):
    """Every account's eCPM fell to a twentieth, two days ago."""
    statement = "update {mart} set estimated_earnings_micros = estimated_earnings_micros // 20"
    for_each_mart(warehouse, ("date_day", "estimated_earnings_micros"), f"{statement} where date_day >= '{day(2)}'")


def marts_alone(warehouse, _studio, _patch):
    """One account's marts, without Google Ads or the tables that they were built from."""
    others = (EUROS, YEN, POUNDS, DONG)
    for_each_mart(warehouse, ("publisher_id",), f"delete from {{mart}} where publisher_id in {others}")
    statements = """
        drop schema admob_raw cascade;
        drop table google_ads__ad_view;
        drop table google_ads__keyword_view;
        drop table google_ads__campaign_report;
        delete from app_profit_report;
    """
    run(warehouse, statements)
