"""Four warehouses: a dbt profile for each, and Airbyte's letter case and column types there."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import requests

from admob_pipeline.warehouse import Warehouse
from integration_tests.dbt_package.airbyte import as_text
from integration_tests.services import tool

TARGET_SCHEMA = "dbt_dev"
KINDS = ["string", "integer", "number", "boolean", "date", "date-time", "object", "array"]
# Or the driver would ask cloud metadata addresses where it is running.
SNOWFLAKE_STAYS_LOCAL = {"SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true"}
# Not for the emulators: fakesnow crashes on a comment that has an apostrophe.
PERSIST_DOCS = {"+persist_docs": {"relation": True, "columns": True}}


def dbt_with_cloud_adapters(*arguments, folder, environment):
    command = [tool("dbt-cloud-adapters", "dbt"), *arguments]
    # Snowflake's driver would retry an emulator's crash for ever.
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)


class Destination:
    raw_database = None
    """Where Airbyte writes, if that isn't where dbt does."""
    model_config = None

    def name(self, name):
        return f'"{name}"'

    def text(self, text):
        return "'" + text.replace("'", "''") + "'"

    def literal(self, value, kind):
        """Most of an emulator's time to load a table would go on parsing casts, so plain values have none."""
        if value is None:
            return "null"
        if kind in ("integer", "boolean"):
            return str(value)
        text = self.text(as_text(value))
        return text if kind == "string" else f"cast({text} as {self.types[KINDS.index(kind)]})"

    def store(self, schema, prefix, tables):
        path = ".".join(self.name(part) for part in (self.raw_database, schema) if part)
        statements = [f"create schema if not exists {path}"]
        for stream, (columns, rows) in tables.items():
            table = f"{path}.{self.name(prefix + stream)}"
            typed = ", ".join(f"{self.name(name)} {self.types[KINDS.index(kind)]}" for name, kind in columns.items())
            values = [", ".join(self.literal(row.get(name), kind) for name, kind in columns.items()) for row in rows]
            statements += [
                f"drop table if exists {table}",
                f"create table {table} ({typed})",
                f"insert into {table} values ({'), ('.join(values)})",
            ]
        self.run(statements)

    def select(self, queries):
        """The rows of each query, as tuples of text."""
        return [
            [tuple(None if value is None else str(value) for value in row) for row in rows]
            for rows in self.run(queries)
        ]


class DuckDB(Destination):
    model_config = PERSIST_DOCS
    types = ("varchar", "bigint", "decimal(38, 9)", "boolean", "date", "timestamptz", "json", "json")
    raw_database = "lake"

    def __init__(self, folder, dbt):
        self.dbt, self.lake = dbt, folder / "lake.duckdb"
        self.warehouse = Warehouse.parse(folder / "studio.duckdb")
        attached = {"path": str(self.lake), "alias": "lake", "read_only": True}
        self.profile = {"type": "duckdb", "path": str(self.warehouse.path), "attach": [attached]}

    def run(self, statements):
        with self.warehouse.connect() as session:
            session.execute(f"attach {self.text(str(self.lake))} as lake")
            return [session.cursor.execute(statement).fetchall() for statement in statements]


class Postgres(Destination):
    model_config = PERSIST_DOCS
    types = ("varchar", "bigint", "decimal(38, 9)", "boolean", "date", "timestamptz", "jsonb", "jsonb")

    def __init__(self, url, dbt):
        self.dbt, self.warehouse = dbt, Warehouse.parse(url)
        self.profile = self.warehouse.parameters | {"type": "postgres", "port": int(self.warehouse.parameters["port"])}

    def run(self, statements):
        results = []
        with self.warehouse.transaction() as session:
            for statement in statements:
                session.cursor.execute(statement)
                results.append(session.cursor.fetchall() if session.cursor.description else [])
        return results


class BigQuery(Destination):
    types = ("string", "int64", "numeric", "bool", "date", "timestamp", "json", "json")

    def __init__(self, port):
        self.dbt, self.url = dbt_with_cloud_adapters, f"http://127.0.0.1:{port}"
        # Any other method would look for credentials on the network.
        login = {"method": "oauth-secrets", "token": "local", "api_endpoint": self.url}
        self.profile = {"type": "bigquery", "project": "studio", "job_retries": 0} | login

    def name(self, name):
        return f"`{name}`"

    def text(self, text):
        return json.dumps(text)

    def literal(self, value, kind):
        if isinstance(value, list | dict):
            return f"parse_json({self.text(as_text(value))})"
        return super().literal(value, kind)

    def run(self, statements):
        results = []
        for statement in statements:
            body = {"query": statement, "useLegacySql": False}
            reply = requests.post(f"{self.url}/bigquery/v2/projects/studio/queries", json=body, timeout=300)
            assert reply.ok, reply.text
            assert "errors" not in reply.json(), reply.text
            results.append([[cell["v"] for cell in row["f"]] for row in reply.json().get("rows", [])])
        return results


class Snowflake(Destination):
    types = ("text", "number(38, 0)", "float", "boolean", "date", "timestamp_tz", "variant", "variant")
    raw_database = "lake"

    def __init__(self, port):
        # The emulator can't make the temporary view that an incremental run uses by default.
        self.model_config = {"+tmp_relation_type": "transient"}
        self.dbt = dbt_with_cloud_adapters
        self.login = {"host": "127.0.0.1", "port": port, "protocol": "http", "database": "studio"}
        self.login |= dict.fromkeys(["account", "user", "password"], "local")
        self.profile = {"type": "snowflake"} | self.login
        self.run(["create database lake"])

    def name(self, name):
        return super().name(name.upper())

    def text(self, text):
        return super().text(text.replace("\\", "\\\\"))

    def literal(self, value, kind):
        if isinstance(value, list | dict):
            return f"parse_json({self.text(as_text(value))})"
        return super().literal(value, kind)

    def run(self, statements):
        script = [tool("dbt-cloud-adapters", "python"), "-P", Path(__file__).with_name("snowflake_run.py")]
        request = json.dumps([self.login, statements])
        done = subprocess.run(
            script, input=request, env=os.environ | SNOWFLAKE_STAYS_LOCAL, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stderr[-3000:]
        return json.loads(done.stdout)


@contextmanager
def emulator(arguments, folder, **variables):
    """Starts a server with a free loopback port as its last argument, and gives the port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | SNOWFLAKE_STAYS_LOCAL | {"HOME": str(folder)} | variables
    with (
        (folder / "emulator.log").open("w") as log,
        subprocess.Popen([*arguments, str(port)], env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            while not _is_listening(port):
                assert server.poll() is None, (folder / "emulator.log").read_text()
                time.sleep(0.2)
            yield port
        finally:
            server.kill()


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def bigquery(folder):
    # With one extension in its home and the other turned off, it downloads nothing.
    install = "import duckdb_extensions; duckdb_extensions.import_extension('spatial')"
    subprocess.run([tool("bqemulator", "python"), "-c", install], env=os.environ | {"HOME": str(folder)}, check=True)
    arguments = [tool("bqemulator", "bqemulator"), "start", "--grpc-port", "0", "--rest-port"]
    with emulator(arguments, folder, BQEMU_ENABLE_FORMAT_EXTENSIONS="false") as port:
        yield BigQuery(port)


@contextmanager
def snowflake(folder):
    with emulator([tool("fakesnow", "fakesnow"), "--server", "--port"], folder) as port:
        yield Snowflake(port)
