"""What the rest of the pipeline may ask of a warehouse, whichever database it is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.warehouse.session import Session
from source_admob.config import unquoted

# Long enough for `admob status` to let go, or for Postgres to notice that a killed sync has gone.
LOCK_WAIT_SECONDS = 2
URL_SHAPE = "postgresql://USER:PASSWORD@HOST:5432/DATABASE"


class Warehouse(ABC):
    """Database errors leave as `AdmobError`. Neither they nor `str` and `repr` show a password."""

    kind: ClassVar[str]
    """The name of its target in dbt's profile."""
    json_type: ClassVar[str]
    """The type of a column of arrays or objects."""
    name_limit: ClassVar[int | None]
    """The most bytes in the name of a table or a column."""
    is_readable_during_sync: ClassVar[bool]
    """If false, opening it between two steps of a sync would lock that sync out."""
    driver_error: ClassVar[type[Exception]]

    @staticmethod
    def parse(destination: str | Path) -> "Warehouse":
        """The warehouse that a user's `--destination` names."""
        text = unquoted(str(destination))  # As `docker run --env-file` keeps a value's quotes.
        for database in Warehouse.__subclasses__():
            if warehouse := database.from_destination(text):
                return warehouse
        raise AdmobError(f"The destination must be the path of a DuckDB file, or a URL like {URL_SHAPE}.")

    @classmethod
    @abstractmethod
    def from_destination(cls, text: str) -> "Warehouse | None":
        """None unless the text names a database of this kind."""

    @abstractmethod
    def connect(self, *, read_only: bool = False) -> AbstractContextManager[Session]:
        """A session in which each statement commits by itself."""

    @abstractmethod
    def lock(self) -> AbstractContextManager["Warehouse"]:
        """Keeps other syncs out until the block or the process ends. Write through the warehouse that it gives."""

    @abstractmethod
    def is_locked(self) -> bool:
        """Whether a sync is running."""

    @abstractmethod
    def check_lock(self) -> None:
        """Raises if this warehouse came from `lock` and has lost it. Call it while another program writes for us."""

    @abstractmethod
    def snapshot_kept(self, make_snapshot: Callable[[], bytes]) -> AbstractContextManager[None]:
        """For the length of the block, leaves a snapshot for those who can't read the warehouse during a sync."""

    @abstractmethod
    def read_snapshot(self) -> bytes | None:
        """What a running sync left with `snapshot_kept`, or None if the warehouse itself must be read."""

    @abstractmethod
    def dbt_variables(self) -> dict[str, str]:
        """The environment variables that point the packaged dbt profile at this warehouse."""

    @property
    @abstractmethod
    def dbt_cache(self) -> Path | None:
        """A folder in which dbt can keep its parsed project between syncs, if the warehouse has one."""

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """A session whose statements all commit, or none."""
        with self.connect() as session:
            session.execute("begin")
            try:
                yield session
            except BaseException:
                with suppress(self.driver_error):
                    session.execute("rollback")
                raise
            session.execute("commit")

    def query(self, sql: str, *params: Any) -> list[dict[str, Any]]:
        """Reads, and can't write."""
        with self.connect(read_only=True) as session:
            return session.query(sql, *params)

    def execute(self, sql: str, *params: Any) -> None:
        with self.connect() as session:
            session.execute(sql, *params)

    def has_table(self, schema: str, name: str) -> bool:
        with self.connect(read_only=True) as session:
            return bool(session.columns(schema, name))

    def _busy(self) -> AdmobError:
        return AdmobError(f"Another sync is running on {self}. This one changed nothing; try again when that ends.")
