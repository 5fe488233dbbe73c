"""Both databases give the same page, and a command that can't make one says why and harms nothing."""

import base64
import gzip
from pathlib import Path

import psycopg2.extras
import pytest

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.dashboard import series, write_dashboard
from admob_pipeline.dashboard.page import read_marts
from admob_pipeline.warehouse import MARTS_SCHEMA, Warehouse
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import (
    days_ago,
    total,
)
from integration_tests.pipeline.running import admob


def copy_marts(source, target):
    with source.connect(read_only=True) as reading, target.connect() as writing:
        writing.execute(f"create schema {MARTS_SCHEMA}; create domain double as double precision")
        for row in reading.query("select table_name from duckdb_tables() where schema_name = %s", MARTS_SCHEMA):
            table = f"{MARTS_SCHEMA}.{row['table_name']}"
            columns = reading.columns(MARTS_SCHEMA, row["table_name"]).items()
            writing.execute(f"create table {table} ({', '.join(map(' '.join, columns))})")
            rows = [tuple(record.values()) for record in reading.query(f"select * from {table}")]
            psycopg2.extras.execute_values(writing.cursor, f"insert into {table} values %s", rows)


@pytest.mark.full
def test_postgres_gives_the_same_figures_as_duckdb(copy, postgres_url, monkeypatch, dashboard_of, studio):
    postgres = Warehouse.parse(postgres_url)
    copy_marts(copy, postgres)
    monkeypatch.setattr(series, "MOST_POINTS", 1500)
    folded = read_marts(postgres)
    assert folded["countries"]["overall"]
    assert folded == read_marts(copy)

    dashboard = dashboard_of(postgres)
    assert micros(dashboard.total("countries")["Revenue"]) == total(studio, **days_ago(30))
    data = gzip.decompress(base64.b64decode(dashboard.page.text_content("#data"))).decode()
    assert postgres.parameters["password"] not in data + dashboard.page.content()


def test_a_missing_database_is_named_and_not_created(tmp_path):
    result = admob("dashboard", "--destination", tmp_path / "missing.duckdb", "--output", tmp_path / "page.html")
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


def test_the_page_never_overwrites_the_database(copy):
    with pytest.raises(AdmobError, match=r"must end in \.html"):
        write_dashboard(copy, copy.path)
    assert copy.has_table(MARTS_SCHEMA, "admob__app_report")


def test_a_full_disk_leaves_the_last_page_and_no_draft_and_a_private_page_stays_private(copy, tmp_path, monkeypatch):
    monkeypatch.setattr("admob_pipeline.dashboard.page.render", lambda _warehouse: "the new page")
    page = tmp_path / "site" / "page.html"
    write_dashboard(copy, page)
    page.write_text("the last page")
    page.chmod(0o600)

    def write_half(path, text, encoding):
        path.write_bytes(text[:5].encode(encoding))
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_text", write_half)
        with pytest.raises(AdmobError, match="No space left on device"):
            write_dashboard(copy, page)
    assert {path: path.read_text() for path in page.parent.iterdir()} == {page: "the last page"}
    write_dashboard(copy, page)
    assert (page.read_text(), page.stat().st_mode & 0o777) == ("the new page", 0o600)
