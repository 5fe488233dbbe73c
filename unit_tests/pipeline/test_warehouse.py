"""Reading a destination as users type it."""

import os
from pathlib import Path

import pytest

from admob_pipeline import AdmobError
from admob_pipeline.warehouse import Warehouse
from source_admob.config import mask


@pytest.mark.parametrize(
    ("url", "password"),
    [
        (" postgresql://me:hushhush%40%2F@127.0.0.1:5/db\n", "hushhush@/"),
        ("'postgres://me@127.0.0.1:5/db?password=hush-hush&sslmode=require'", "hush-hush"),
    ],
)
def test_a_postgres_url_is_shown_without_its_password(url, password):
    warehouse = Warehouse.parse(url)
    assert warehouse.parameters["password"] == password
    assert str(warehouse) == repr(warehouse) == "postgresql://me@127.0.0.1:5/db"
    assert mask(f"sent {password}") == "sent ****"


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://me:a@hush@127.0.0.1/db",
        "postgresql://me:12/hush@127.0.0.1/db",
        "postgresql://me:hush%zz@127.0.0.1/db",
        "postgresql://me:hush/db",
        "postgresql://me:hush@127.0.0.1",
        "postgresql:/me:hush@127.0.0.1/db",
        "jdbc:postgresql://127.0.0.1/db?password=hush",
        "me:hush@127.0.0.1:5432/db",
        "host=127.0.0.1 password=hush",
        ":memory:",
        "",
    ],
)
def test_a_mistyped_destination_is_refused_without_being_repeated_or_made_a_file(text):
    with pytest.raises(AdmobError, match="postgresql://USER") as refusal:
        Warehouse.parse(text)
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    ("query", "named"),
    [("pgbouncer=true", "pgbouncer"), ("sslmode=require&supa=base-pooler.x&schema=a", "supa or schema")],
)
def test_a_providers_own_parameter_is_named(query, named):
    with pytest.raises(AdmobError) as refusal:
        Warehouse.parse(f"postgresql://me:hush@127.0.0.1:6543/db?{query}")
    assert str(refusal.value) == f"Postgres doesn't know the parameter {named}. Remove that from the URL."


def test_a_file_name_is_resolved_once(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert Warehouse.parse("~/a.duckdb").path == tmp_path.resolve() / "a.duckdb"
    assert Warehouse.parse("a.duckdb").path == Path.cwd() / "a.duckdb"


@pytest.mark.parametrize(("name", "message"), [(".", "is a folder"), ("Admob_Raw.duckdb", "another name")])
def test_a_path_that_cannot_work_is_refused(tmp_path, name, message):
    with pytest.raises(AdmobError, match=message):
        Warehouse.parse(tmp_path / name)


def test_what_is_not_a_plain_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(AdmobError, match="not a DuckDB database"):
        Warehouse.parse(tmp_path / "pipe")


def test_a_file_that_appears_later_is_not_taken_for_a_stub(tmp_path):
    warehouse = Warehouse.parse(tmp_path / "notes")
    warehouse.path.write_text("mine")
    with warehouse.lock():
        assert warehouse.path.read_text() == "mine"


def test_reading_creates_no_file(tmp_path):
    warehouse = Warehouse.parse(tmp_path / "a.duckdb")
    assert not warehouse.has_table("admob_raw", "apps")
    with pytest.raises(AdmobError, match="no database at"):
        warehouse.query("select 1")
    assert list(tmp_path.iterdir()) == []
