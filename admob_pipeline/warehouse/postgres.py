"""A warehouse in a Postgres database.

A pooler, as on Supabase or Neon, lends a server connection to another program after each transaction. So every setting
and lock here ends with its transaction.
"""

import io
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

import psycopg2
import psycopg2.extensions
import psycopg2.extras

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.warehouse.base import LOCK_WAIT_SECONDS, URL_SHAPE, Warehouse
from admob_pipeline.warehouse.names import listed, quote
from admob_pipeline.warehouse.session import Session
from source_admob.config import hide, mask

if TYPE_CHECKING:
    import pyarrow as pa

SYNC_LOCK = int.from_bytes(b"admob")  # Advisory locks: one for the length of a sync,
COMMIT_LOCK = SYNC_LOCK + 1  # and one for each of its transactions.
COPY_ROWS = 10_000
LIBPQ_DEFAULTS = "connect_timeout=15 application_name=admob client_encoding=UTF8 keepalives_idle=60"
# libpq reads a URL's keyword from the variable PG<KEYWORD>, without underscores, except for these.
LIBPQ_VARIABLES = {"application_name": "PGAPPNAME", "connect_timeout": "PGCONNECT_TIMEOUT", "dbname": "PGDATABASE"}


@dataclass(frozen=True)
class PostgresSession(Session):
    read_only: bool

    def execute(self, sql: str, *params: Any) -> None:
        if self.cursor.connection.info.transaction_status == psycopg2.extensions.TRANSACTION_STATUS_IDLE:
            # Statements that are sent together are one transaction.
            access = "set transaction read only;" if self.read_only else ""
            sql = f"set local time zone 'UTC'; {access}\n{sql}"
        self._interruptibly(self.cursor.execute, sql, params or None)

    def append(self, table: str, rows: "pa.Table") -> None:
        copy = f"copy {table} ({listed(rows.column_names)}) from stdin (format csv, header)"
        for start in range(0, rows.num_rows, COPY_ROWS):
            self._interruptibly(self.cursor.copy_expert, copy, _as_csv(rows.slice(start, COPY_ROWS)), 1 << 16)

    def cancel(self) -> None:
        with suppress(psycopg2.Error):
            self.cursor.connection.cancel()

    def ensure_index(self, schema: str, table: str, columns: Sequence[str]) -> None:
        indexes = self.query("select indexdef from pg_indexes where schemaname = %s and tablename = %s", schema, table)
        if not any(index["indexdef"].endswith(f"USING btree ({', '.join(columns)})") for index in indexes):
            self.execute(f"create index on {quote(schema, table)} ({listed(columns)})")

    def select_one_of_each(self, table: str, key: Sequence[str], *, also: Sequence[str], where: str) -> str:
        """`distinct on` would read every row. This jumps through the index from each key to the next."""
        rows = f"select {listed([*key, *also])} from {table} where {where}"
        is_later = f"({listed(key)}) > ({', '.join(quote('found', column) for column in key)})"
        first = f"order by {listed(key)} limit 1"
        return f"""
            with recursive found as (
                ({rows} {first})
                union all
                select following.* from found, lateral ({rows} and {is_later} {first}) as following
            )
            select * from found
        """

    def analyze(self, table: str) -> None:
        # dbt comes next, before autovacuum would do this.
        self.execute(f"analyze {table}")

    def use_little_memory(self) -> None:
        """The server's memory is its own."""


def _read_url(url: str) -> dict[str, str]:
    # libpq's complaints quote the URL, and it takes the rest of a password with a bare @ or / for an address.
    problem = AdmobError(
        f"The Postgres URL can't be read. It should look like {URL_SHAPE}, "
        "with any @, /, % or space in the password written as %40, %2F, %25 or %20."
    )
    parameters = _parsed(url)
    if parameters is None:
        start, _, query = url.rpartition("?")
        unknown = [name for name, _ in parse_qsl(query) if _parsed(f"postgresql://?{name}=true") is None]
        # A ? before the database's name is part of the password, so what follows it can't be shown.
        if unknown and "@" not in query and "dbname" in (_parsed(start) or {}):
            raise AdmobError(f"Postgres doesn't know the parameter {' or '.join(unknown)}. Remove that from the URL.")
        raise problem
    address = parameters.get("host", "") + parameters.get("dbname", "")
    if "@" in address or not re.fullmatch(r"[\d,]*", parameters.get("port", "")):
        raise problem
    if not parameters.get("dbname"):
        raise AdmobError(f"The Postgres URL names no database. It should look like {URL_SHAPE}.")
    return parameters


def _parsed(url: str) -> dict[str, str] | None:
    try:
        return psycopg2.extensions.parse_dsn(url)
    except (psycopg2.Error, UnicodeError):
        return None


def _as_csv(rows: "pa.Table") -> io.BytesIO:
    """Postgres can't store the character NUL, so U+FFFD takes its place."""
    import pyarrow.csv  # Only a sync needs it, and it is slow to import.

    text = io.BytesIO()
    pyarrow.csv.write_csv(rows, text)
    return io.BytesIO(text.getvalue().replace(b"\0", "\ufffd".encode()))


@dataclass(frozen=True, repr=False)
class Postgres(Warehouse):
    kind = "postgres"
    json_type = "jsonb"
    name_limit = 63
    is_readable_during_sync = True
    driver_error = psycopg2.Error

    parameters: dict[str, str]
    """libpq's keywords (host, port, user, password, dbname, sslmode, ...), as far as the URL gave them."""
    lock_holder: Session | None = None
    """The session whose open transaction holds the sync's lock. It writes nothing."""

    @classmethod
    def from_destination(cls, text: str) -> "Postgres | None":
        if not text.startswith(("postgresql://", "postgres://")):
            return None
        parameters = _read_url(text)
        hide(parameters.get("password", ""))
        return cls(parameters)

    def __repr__(self) -> str:
        address = self.parameters.get("host", "")
        if user := self.parameters.get("user"):
            address = f"{user}@{address}"
        if port := self.parameters.get("port"):
            address = f"{address}:{port}"
        return f"postgresql://{address}/{self.parameters.get('dbname', '')}"

    @contextmanager
    def connect(self, *, read_only: bool = False) -> Iterator[Session]:
        self.check_lock()
        try:
            connection = psycopg2.connect(psycopg2.extensions.make_dsn(LIBPQ_DEFAULTS, **self.parameters))
        except psycopg2.Error as error:
            raise AdmobError(f"Can't connect to {self}: {mask(str(error)).strip()}") from None
        try:
            with closing(connection):
                connection.autocommit = True
                psycopg2.extras.register_default_json(connection, loads=str)
                psycopg2.extras.register_default_jsonb(connection, loads=str)
                yield PostgresSession(connection.cursor(), read_only)
        except psycopg2.Error as error:
            self.check_lock()  # If the server has gone, that message says more.
            raise AdmobError(f"Postgres ({self}): {mask(str(error)).strip()}") from error

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with super().transaction() as session:
            if self.lock_holder:
                # If the sync's lock is lost after this check, the sync that takes it waits here for our commit.
                session.execute("select pg_advisory_xact_lock(%s)", COMMIT_LOCK)
                self.check_lock()
            yield session

    @contextmanager
    def lock(self) -> Iterator[Warehouse]:
        with self.connect(read_only=True) as session:
            # At this level an idle transaction keeps no snapshot, and so doesn't hold up a vacuum.
            session.execute("begin isolation level read committed")
            # The transaction idles while the sync works, and a server that ended it would free the lock.
            timeouts = "name in ('idle_in_transaction_session_timeout', 'transaction_timeout')"
            session.execute(f"select set_config(name, '0', true) from pg_settings where {timeouts}")
            try:
                self._take_lock(session)
                yield replace(self, lock_holder=session)
            finally:
                with suppress(psycopg2.Error):
                    session.execute("rollback")

    def _take_lock(self, session: Session) -> None:
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while not session.query("select pg_try_advisory_xact_lock(%s) as is_ours", SYNC_LOCK)[0]["is_ours"]:
            if time.monotonic() > deadline:
                raise self._busy()
            time.sleep(0.1)

    def is_locked(self) -> bool:
        [attempt] = self.query("select pg_try_advisory_xact_lock_shared(%s) as is_free", SYNC_LOCK)
        return not attempt["is_free"]

    def check_lock(self) -> None:
        if not self.lock_holder:
            return
        try:
            self.lock_holder.execute("select 1")
        except psycopg2.Error as error:
            raise AdmobError(
                f"The connection to {self} was lost, and the sync's lock with it, so nothing more was saved. "
                "The next sync carries on from there."
            ) from error

    def snapshot_kept(self, make_snapshot: Callable[[], bytes]) -> AbstractContextManager[None]:
        """Postgres can be read during a sync, so it needs none."""
        return nullcontext()

    def read_snapshot(self) -> None:
        return None

    def dbt_variables(self) -> dict[str, str]:
        if "sslpassword" in self.parameters:
            raise AdmobError("dbt can't pass on the URL's sslpassword. Use a client key that has no passphrase.")
        # Asking libpq fills in what the URL left to the environment, a service file, .pgpass or a default.
        with self.connect(read_only=True) as session:
            info = session.cursor.connection.info
            parameters = info.dsn_parameters | {"host": info.host, "port": str(info.port), "user": info.user}
            password = info.password or ""
        variables = {
            LIBPQ_VARIABLES.get(keyword, "PG" + keyword.upper().replace("_", "")): value
            for keyword, value in parameters.items()
        }
        return variables | {"ADMOB_DBT_TARGET": self.kind, "DBT_ENV_SECRET_PGPASSWORD": password}

    @property
    def dbt_cache(self) -> None:
        return None
