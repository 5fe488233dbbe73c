"""Both databases give the same page, and a command that can't make one says why and harms nothing."""

import subprocess
from pathlib import Path

import psycopg2.extras
import pytest

from admob_pipeline import AdmobError
from admob_pipeline.dashboard import series, write_dashboard
from admob_pipeline.dashboard.queries import read_marts
from admob_pipeline.monitor.runs import recorded_run
from admob_pipeline.warehouse import MARTS_SCHEMA, Warehouse
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import days_ago, total
from integration_tests.services import command


def copy_marts(source, target):
    with source.connect(read_only=True) as reading, target.connect() as writing:
        writing.execute(f"create schema {MARTS_SCHEMA}; create domain double as double precision")
        for row in reading.query("select table_name from duckdb_tables() where schema_name = %s", MARTS_SCHEMA):
            table = f"{MARTS_SCHEMA}.{row['table_name']}"
            columns = reading.columns(MARTS_SCHEMA, row["table_name"]).items()
            writing.execute(f"create table {table} ({', '.join(map(' '.join, columns))})")
            rows = [tuple(record.values()) for record in reading.query(f"select * from {table}")]
            psycopg2.extras.execute_values(writing.cursor, f"insert into {table} values %s", rows)


def test_postgres_gives_the_same_figures_as_duckdb(copy, postgres_url, monkeypatch, tmp_path, dashboard_of, studio):
    postgres = Warehouse.parse(postgres_url)
    copy_marts(copy, postgres)
    assert read_marts(postgres) == read_marts(copy)
    monkeypatch.setattr(series, "MOST_POINTS", 600)
    folded = read_marts(postgres)
    assert folded["countries"]["overall"]
    assert folded == read_marts(copy)

    assert micros(dashboard_of(postgres).total("countries")["Revenue"]) == total(studio, **days_ago(studio, 30))
    assert postgres.parameters["password"] not in (tmp_path / "changed.html").read_text("utf-8")


def test_a_missing_database_is_named_and_not_created(tmp_path):
    arguments = [command("admob"), "dashboard", "--destination=missing.duckdb"]
    result = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: There is no database at {tmp_path / 'missing.duckdb'}")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("drop schema admob_marts cascade", "The marts are missing .* Run `admob sync`"),
        ("delete from admob_marts.admob__app_report", "nothing to show"),
    ],
)
def test_an_empty_warehouse_is_explained_and_the_last_page_stays(copy, tmp_path, change, message):
    page = tmp_path / "page.html"
    page.write_text("the last page")
    copy.execute(change)
    with pytest.raises(AdmobError, match=message):
        write_dashboard(copy, page)
    assert page.read_text() == "the last page"


def test_a_database_that_is_being_synced_is_left_alone(copy, tmp_path):
    with copy.lock() as locked, recorded_run(locked), pytest.raises(AdmobError, match="A sync is writing"):
        write_dashboard(copy, tmp_path / "page.html")


def test_the_page_never_overwrites_the_database(copy):
    with pytest.raises(AdmobError, match=r"must end in \.html"):
        write_dashboard(copy, copy.path)
    assert copy.has_table(MARTS_SCHEMA, "admob__app_report")


def test_a_full_disk_leaves_the_last_page_and_no_draft(copy, tmp_path, monkeypatch):
    page = tmp_path / "site" / "page.html"
    write_dashboard(copy, page)
    last_page = page.read_bytes()

    def write_half(path, text, encoding):
        path.write_bytes(text[:100].encode(encoding))
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_text", write_half)
    with pytest.raises(AdmobError, match="No space left on device"):
        write_dashboard(copy, page)
    assert {path: path.read_bytes() for path in page.parent.iterdir()} == {page: last_page}


def test_a_page_that_was_private_stays_private(copy, tmp_path):
    page = tmp_path / "page.html"
    page.touch(mode=0o600)
    write_dashboard(copy, page)
    assert page.stat().st_size
    assert page.stat().st_mode & 0o777 == 0o600
