"""What differs between DuckDB and Postgres stays in their own classes."""

import ast
from pathlib import Path

import pytest

import admob_pipeline

PACKAGE = Path(admob_pipeline.__file__).parent
CLASSES = {"DuckDB", "Postgres", "DuckDBSession", "PostgresSession"}
KINDS = {"duckdb", "postgres"}
DRIVERS = {"duckdb", "psycopg2"}


def asks_which_database(node):
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("isinstance", "cast"):
        return any(ast.unparse(part).split(".")[-1] in CLASSES for part in ast.walk(node))
    if isinstance(node, ast.MatchClass):
        return ast.unparse(node.cls) in CLASSES
    if isinstance(node, ast.Compare | ast.MatchValue | ast.Dict):
        return any(isinstance(part, ast.Constant) and part.value in KINDS for part in ast.walk(node))
    if isinstance(node, ast.Import):
        return any(alias.name.split(".")[0] in DRIVERS for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        return (node.module or "").split(".")[0] in DRIVERS
    return False


def branches(code):
    return [node.lineno for node in ast.walk(ast.parse(code)) if asks_which_database(node)]


def test_no_other_code_asks_which_database_it_has():
    files = [path for path in PACKAGE.rglob("*.py") if path.parent.name != "warehouse"]
    assert len(files) > 50
    assert [f"{path.relative_to(PACKAGE)}:{line}" for path in files for line in branches(path.read_text())] == []


@pytest.mark.parametrize(
    "code",
    [
        "isinstance(warehouse, DuckDB)",
        "cast(Postgres, warehouse)",
        "warehouse.kind == 'postgres'",
        "{'duckdb': 1}[warehouse.kind]",
        "match warehouse:\n case Postgres(): pass",
        "import psycopg2.errors",
        "from duckdb import Error",
    ],
)
def test_each_way_of_asking_is_noticed(code):
    assert branches(code)
