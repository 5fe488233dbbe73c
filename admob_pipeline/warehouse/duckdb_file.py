"""A warehouse in a DuckDB file.

A file has one writer or many readers, so no connection outlives the call that made it.
"""

import fcntl
import re
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import filelock

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.files import expand_home
from admob_pipeline.warehouse.base import LOCK_WAIT_SECONDS, Warehouse
from admob_pipeline.warehouse.names import SCHEMAS, listed
from admob_pipeline.warehouse.session import Session

if TYPE_CHECKING:
    import pyarrow as pa

FILE_WAIT_SECONDS = 10
HEADER_BYTES = 3 * 4096
# Other kinds of address. Taken for a file's name, one would leave its password in the folder's listing.
NOT_A_PATH = re.compile(r"://|^(postgres|postgresql|md|:memory):|^[^/:]+:.*@|\b(host|dbname|password)=", re.IGNORECASE)
EXPORT_NAME = re.compile(r"\.([ct]sv|txt|xlsx?|ods|(nd)?json|jsonl|parquet|html?)(\.gz|\.zst)?$", re.IGNORECASE)


class DuckDBSession(Session):
    def execute(self, sql: str, *params: Any) -> None:
        if params:
            sql %= ("?",) * len(params)
        self._interruptibly(self.cursor.execute, sql, params or None)

    def cancel(self) -> None:
        self.cursor.interrupt()

    def append(self, table: str, rows: "pa.Table") -> None:
        self.cursor.register("arrow_rows", rows)
        self.execute(f"insert into {table} ({listed(rows.column_names)}) select * from arrow_rows")
        self.cursor.unregister("arrow_rows")

    def ensure_index(self, schema: str, table: str, columns: Sequence[str]) -> None:
        """DuckDB needs none: it skips blocks of rows by their smallest and largest values."""

    def select_one_of_each(self, table: str, key: Sequence[str], *, also: Sequence[str], where: str) -> str:
        return f"select distinct on ({listed(key)}) {listed([*key, *also])} from {table} where {where}"

    def analyze(self, table: str) -> None:
        """DuckDB keeps its statistics up to date as it writes."""

    def use_little_memory(self) -> None:
        # DuckDB would otherwise keep up to 80% of the machine's memory as a cache.
        self.execute("set memory_limit = '128MB'; set threads = 1")


@dataclass(frozen=True)
class DuckDB(Warehouse):
    kind = "duckdb"
    json_type = "json"
    name_limit = None
    is_readable_during_sync = False
    driver_error = duckdb.Error

    path: Path

    @classmethod
    def from_destination(cls, text: str) -> "DuckDB | None":
        return cls.from_path(Path(text)) if text and not NOT_A_PATH.search(text) else None

    @classmethod
    def from_path(cls, path: Path) -> "DuckDB":
        path = expand_home(path).resolve()
        if path.is_dir():
            raise AdmobError(f"{path} is a folder. Name a file in it, such as {path / 'admob.duckdb'}.")
        header = _read_header(path)
        if not _is_duckdb(header):
            if EXPORT_NAME.search(path.name):
                raise AdmobError(
                    f"{path.name} is not a DuckDB database, and the destination must be one, or Postgres. "
                    "For figures in a file, use `admob report --output FILE`."
                )
            # DuckDB would open an SQLite file too, and keep nothing that is written to it.
            if header or (path.exists() and not path.is_file()):
                raise AdmobError(f"{path} is not a DuckDB database. Name one, or a file that doesn't exist yet.")
        # DuckDB names the database after the file, and then can't tell it from a schema of the same name.
        if path.name.lstrip(".").split(".")[0].lower() in SCHEMAS:
            raise AdmobError(f"DuckDB would confuse {path.name} with the schema of that name. Choose another name.")
        return cls(path)

    def __str__(self) -> str:
        return str(self.path)

    @contextmanager
    def connect(self, *, read_only: bool = False) -> Iterator[Session]:
        if read_only and not self.path.exists():
            raise AdmobError(f"There is no database at {self}. Check --destination, or run `admob sync` first.")
        try:
            with closing(self._open(read_only)) as connection:
                connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
                yield DuckDBSession(connection)
        except duckdb.Error as error:
            raise AdmobError(f"DuckDB ({self}): {error}") from error
        except RuntimeError as error:
            if error.args == ("Query interrupted",):  # DuckDB's words for Ctrl-C while rows are being fetched.
                raise KeyboardInterrupt from None
            raise

    def _open(self, read_only: bool) -> duckdb.DuckDBPyConnection:
        """Waits a little for a program that has the file, such as `admob status`."""
        deadline = time.monotonic() + FILE_WAIT_SECONDS
        while True:
            try:
                return duckdb.connect(str(self.path), read_only=read_only)
            except duckdb.IOException as error:
                if "Could not set lock" not in str(error):
                    raise
                if time.monotonic() > deadline:
                    raise AdmobError(
                        f"{self} is open in another program, and DuckDB can't share a file that is being written. "
                        f"Close that program or let it finish, then try again. {error}"
                    ) from error
                time.sleep(0.1)

    def has_table(self, schema: str, name: str) -> bool:
        return self.path.exists() and super().has_table(schema, name)

    @contextmanager
    def lock(self) -> Iterator[Warehouse]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            held = filelock.FileLock(self._beside("lock")).acquire(timeout=LOCK_WAIT_SECONDS)
        except filelock.Timeout:
            raise self._busy() from None
        except OSError as error:
            raise AdmobError(f"Can't write in {self.path.parent}: {error.strerror}.") from None
        with held:
            if _was_cut_short(_read_header(self.path)):
                self.path.unlink()
            yield self

    def is_locked(self) -> bool:
        try:
            with self._beside("lock").open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except PermissionError:  # A monitor may have no right to try the lock.
            return self.snapshot.exists()
        except OSError:
            return False
        return False

    def check_lock(self) -> None:
        """A file lock lasts as long as the process that took it."""

    @property
    def snapshot(self) -> Path:
        return self._beside("status")

    @contextmanager
    def snapshot_kept(self, make_snapshot: Callable[[], bytes]) -> Iterator[None]:
        try:
            with suppress(Exception):  # Monitoring never stops a sync, even by a fault of its own.
                self.snapshot.unlink(missing_ok=True)
                self.snapshot.touch(mode=0o600)
                shutil.copymode(self.path, self.snapshot)
                self.snapshot.write_bytes(make_snapshot())
            yield
        finally:
            self.snapshot.unlink(missing_ok=True)

    def read_snapshot(self) -> bytes | None:
        try:
            return self.snapshot.read_bytes() or None
        except OSError:
            return None

    def dbt_variables(self) -> dict[str, str]:
        return {"ADMOB_DBT_TARGET": self.kind, "ADMOB_DUCKDB_PATH": str(self.path)}

    @property
    def dbt_cache(self) -> Path:
        return self._beside("dbt")

    def _beside(self, suffix: str) -> Path:
        return Path(f"{self.path}.{suffix}")


def _read_header(path: Path) -> bytes | None:
    """None unless the path is a plain file that can be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(HEADER_BYTES)
    return None


def _is_duckdb(header: bytes | None) -> bool:
    return header is not None and header[8:12] == b"DUCK"


def _was_cut_short(header: bytes | None) -> bool:
    """Whether the file's making stopped inside its header, as on a full disk. Such a file holds nothing."""
    if header is None:
        return False
    return header == b"" or (_is_duckdb(header) and len(header) < HEADER_BYTES)
