"""One warehouse holds every case in cases/, since a build costs the same for one account as for a hundred."""

import re
from collections import Counter
from functools import cache
from itertools import chain
from types import SimpleNamespace

import pytest

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.transform import PROJECT
from admob_pipeline.warehouse import Warehouse
from integration_tests.marts.cases import changes, days, remainders, restatements
from integration_tests.marts.cases.days import OLD_ZONES
from integration_tests.marts.raw import DETAIL, MARTS, RECEIPTS, TOTALS, joined, mart, new_warehouse, store
from integration_tests.services import ROOT, transform


@pytest.fixture(scope="session", params=["duckdb", pytest.param("postgres", marks=pytest.mark.full)])
def built(request, build_once):
    return build_once(request.param)


@pytest.fixture(scope="session")
def build_once(request):
    return cache(lambda kind: _build(_prepare(kind, request)))


def _prepare(kind, request):
    if kind == "duckdb":
        return new_warehouse(kind, request, "Ad's revenue-2025.v2.duckdb")
    url = request.getfixturevalue("new_postgres_database")()
    warehouse = Warehouse.parse(url + "?application_name=books&options=-c%20work_mem%3D7MB")
    _forget_old_zones(warehouse)
    warehouse.execute("create schema admob_marts")
    grants = re.search(r"```sql\n(create role.*?)```", (ROOT / "docs" / "marts.md").read_text(), re.DOTALL)[1]
    warehouse.execute(grants.replace("database analytics", f"database {warehouse.parameters['dbname']}"))
    # Notes how each session that makes a table is set up.
    warehouse.execute("""
        create table sessions (made text, work_mem text, has_nested_loops boolean);
        create function note() returns event_trigger language plpgsql
            as $$ begin
                insert into public.sessions
                values (tg_tag, current_setting('work_mem'), cast(current_setting('enable_nestloop') as boolean));
            end $$;
        create event trigger note on ddl_command_end execute function note()
    """)
    return warehouse


def _build(warehouse):
    """A first build, a second and a full refresh. `rows` are the second's. On Postgres, one fails before that."""
    package_before = _package_files()
    store(warehouse, _raw_tables(0))
    warehouse.execute("create view admob_raw.current_by_sdk as select * from admob_raw.by_sdk")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DBT_TARGET", "the user's own")
        first = transform(warehouse)
    history = [mart(warehouse, "admob__restatements")]
    # A mark that survives only if the row is left alone.
    unchanged = "publisher_id = 'loaded in parts' and date_day = '2025-03-01'"
    warehouse.execute(f"update admob_marts.admob__country_report set ctr = -1 where {unchanged}")

    _store_reports(warehouse, 1)
    halfway = _fail_halfway(warehouse) if warehouse.kind == "postgres" else None
    progress = []
    second = transform(warehouse, progress=progress.append)
    [marked] = warehouse.query("select count(*) as rows_left from admob_marts.admob__country_report where ctr = -1")
    warehouse.execute("update admob_marts.admob__country_report set ctr = 0.01 where ctr = -1")
    marts = {name: mart(warehouse, name) for name in [*MARTS, "admob__waterfall_lines"]}
    history.append(mart(warehouse, "admob__restatements"))

    _store_reports(warehouse, 2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Pacific/Kiritimati")
        patch.setenv("PGTZ", "Pacific/Kiritimati")
        refresh = transform(warehouse, "--full-refresh")
    history.append(mart(warehouse, "admob__restatements"))

    return SimpleNamespace(
        warehouse=warehouse,
        rows=lambda name, account=None: [row for row in marts[name] if account in (None, row["publisher_id"])],
        results=[first, second, refresh],
        progress=progress,
        halfway=halfway,
        left_alone=marked["rows_left"],
        rebuilt={name: mart(warehouse, name) for name in MARTS},
        restatements=history,
        package_changed=_package_files() != package_before,
    )


def _fail_halfway(warehouse):
    """Breaks one model, so that a run updates its parents and leaves it and its children behind."""
    placements = "admob_staging.int_admob__placement_days"
    warehouse.execute(f"alter table {placements} rename column day_version to broken")
    result = transform(warehouse, "--select", "+admob__country_report", "+admob__ad_unit_report")
    warehouse.execute(f"alter table {placements} rename column broken to day_version")
    return result


def _raw_tables(build):
    kinds = [days.sent(), remainders.sent(), changes.sent(build), restatements.sent(build)]
    tables = [joined(*cases) for cases in kinds]
    uses = Counter(account for own in tables for account in {row["publisher_id"] for row in chain(*own.values())})
    assert max(uses.values()) == 1, f"Two cases share the account {uses.most_common(1)[0][0]}"
    return joined(*tables)


def _store_reports(warehouse, build):
    tables = _raw_tables(build)
    store(warehouse, {name: tables[name] for name in (DETAIL, TOTALS, RECEIPTS)})


def _package_files():
    return {path: path.stat().st_mtime_ns for path in PROJECT.rglob("*")}


def _forget_old_zones(warehouse):
    """Makes this database refuse them, as Postgres does on a system without the legacy names."""
    warehouse.execute(f"""
        alter function pg_catalog.timezone(text, timestamptz) rename to any_timezone;
        create function pg_catalog.timezone(text, timestamptz) returns timestamp language sql
            return any_timezone(case when $1 in {tuple(OLD_ZONES)} then 'Unknown/Zone' else $1 end, $2)
    """)
    with pytest.raises(AdmobError, match="not recognized"):
        warehouse.query("select now() at time zone 'Asia/Calcutta'")
