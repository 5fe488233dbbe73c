"""A warehouse in a Postgres database."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import psycopg2
import psycopg2.errors
import psycopg2.extensions
import psycopg2.extras

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.warehouse.base import LOCK_WAIT_SECONDS, URL_SHAPE, Warehouse
from admob_pipeline.warehouse.names import listed, quote
from admob_pipeline.warehouse.session import Session
from source_admob.config import hide, mask

if TYPE_CHECKING:
    import pyarrow as pa

ADVISORY_LOCK = int.from_bytes(b"admob")
COPY_ROWS = 10_000
LIBPQ_DEFAULTS = "connect_timeout=15 application_name=admob client_encoding=UTF8 keepalives_idle=60"
# libpq reads a URL's keyword from the variable PG<KEYWORD>, without underscores, except for these.
LIBPQ_VARIABLES = {"application_name": "PGAPPNAME", "connect_timeout": "PGCONNECT_TIMEOUT", "dbname": "PGDATABASE"}


class PostgresSession(Session):
    def execute(self, sql: str, *params: Any) -> None:
        self.cursor.execute(sql, params or None)

    def append(self, table: str, rows: "pa.Table") -> None:
        copy = f"copy {table} ({listed(rows.column_names)}) from stdin (format csv, header)"
        for start in range(0, rows.num_rows, COPY_ROWS):
            self.cursor.copy_expert(copy, _as_csv(rows.slice(start, COPY_ROWS)), size=1 << 16)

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
    locking: Session | None = None
    """The session that holds the lock. It does all the writing, so nothing can commit once the lock is lost."""

    @classmethod
    def from_url(cls, url: str) -> "Postgres":
        # libpq's complaints quote the URL, and it takes the rest of a password with a bare @ or / for an address.
        problem = AdmobError(
            f"The Postgres URL can't be read. It should look like {URL_SHAPE}, "
            "with any @, /, % or space in the password written as %40, %2F, %25 or %20."
        )
        try:
            parameters = psycopg2.extensions.parse_dsn(url)
        except (psycopg2.Error, UnicodeError):
            raise problem from None
        address = parameters.get("host", "") + parameters.get("dbname", "")
        if "@" in address or not re.fullmatch(r"[\d,]*", parameters.get("port", "")):
            raise problem
        if not parameters.get("dbname"):
            raise AdmobError(f"The Postgres URL names no database. It should look like {URL_SHAPE}.")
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
        try:
            with nullcontext(self.locking) if self.locking else self._open(read_only) as session:
                yield session
        except psycopg2.Error as error:
            if self.locking and self.locking.cursor.connection.closed:
                raise AdmobError(
                    f"The connection to {self} was lost, and the sync's lock with it, so nothing more was saved. "
                    "The next sync carries on from there."
                ) from error
            raise AdmobError(f"Postgres ({self}): {mask(str(error)).strip()}") from error

    @contextmanager
    def _open(self, read_only: bool) -> Iterator[Session]:
        try:
            connection = psycopg2.connect(psycopg2.extensions.make_dsn(LIBPQ_DEFAULTS, **self.parameters))
        except psycopg2.Error as error:
            raise AdmobError(f"Can't connect to {self}: {mask(str(error)).strip()}") from None
        with closing(connection):
            connection.set_session(autocommit=True, readonly=read_only or None)
            psycopg2.extras.register_default_json(connection, loads=str)
            psycopg2.extras.register_default_jsonb(connection, loads=str)
            session = PostgresSession(connection.cursor())
            session.execute("set time zone 'UTC'")
            yield session

    @contextmanager
    def lock(self) -> Iterator[Warehouse]:
        with self.connect() as session:
            session.execute("set lock_timeout = %s", LOCK_WAIT_SECONDS * 1000)
            # This session idles while the sync waits, and a server that ended it would free the lock.
            session.execute("select set_config(name, '0', false) from pg_settings where name = 'idle_session_timeout'")
            try:
                session.execute("select pg_advisory_lock(%s)", ADVISORY_LOCK)
            except psycopg2.errors.LockNotAvailable:
                raise self._busy() from None
            session.execute("reset lock_timeout")
            yield replace(self, locking=session)

    def is_locked(self) -> bool:
        [attempt] = self.query("select pg_try_advisory_xact_lock_shared(%s) as is_free", ADVISORY_LOCK)
        return not attempt["is_free"]

    def check_lock(self) -> None:
        if self.locking:
            self.execute("select 1")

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
