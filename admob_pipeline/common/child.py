"""Child processes and their scratch folders. Neither outlives this process, and no child inherits our secrets."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from admob_pipeline.common.errors import AdmobError

# Any ADMOB_ variable may be a credential, a webhook or a URL with a password, except for dbt's own settings.
SECRET_PREFIXES = ("ADMOB_", "PGPASSWORD")
DBT_SETTING_PREFIXES = ("ADMOB_DBT_", "ADMOB_DUCKDB_")

# A shell that leads the child's process group, and waits for its own input to end. That happens when we close it, or
# when the system does because we were killed. It then stops the group and removes the folder, which is its $0.
GUARD_SCRIPT = 'trap "" TERM HUP; read _; kill -s TERM 0; rm -rf -- "$0"; kill -s KILL 0'


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder, for the length of the block."""
    with TemporaryDirectory(prefix="admob-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@contextmanager
def child(command: Sequence[str], folder: Path, env: Mapping[str, str], **options: Any) -> Iterator[subprocess.Popen]:
    """Runs the command, with `env` less our secrets, until the block ends. `options` are those of `Popen`."""
    environment = {name: value for name, value in env.items() if not _may_be_secret(name)}
    environment |= {"TMPDIR": str(folder), "DO_NOT_TRACK": "1"}
    with _guard(folder) as guard:
        try:
            process = subprocess.Popen(
                command, stdout=subprocess.PIPE, env=environment, process_group=guard.pid, **options
            )
        except OSError as error:
            raise AdmobError(f"Can't run {command[0]}: {error.strerror}.") from None
        with process:
            try:
                yield process
            finally:
                process.kill()


def _may_be_secret(variable: str) -> bool:
    return variable.startswith(SECRET_PREFIXES) and not variable.startswith(DBT_SETTING_PREFIXES)


def _guard(folder: Path) -> subprocess.Popen:
    command = ["/bin/sh", "-c", GUARD_SCRIPT, str(folder)]
    environment = {"PATH": os.environ.get("PATH", os.defpath)}
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, process_group=0)
