"""Sets the tests' clock, and has this process follow it."""

import atexit
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import time_machine

from fixed_clock import duckdb_clock

FILE_VARIABLE = "FIXED_CLOCK_FILE"
STARTUP = Path(__file__).with_name("startup")

_traveller: time_machine.Traveller | None = None


def start(moment: datetime) -> None:
    """Gives this process, and all that it starts, a clock of their own."""
    descriptor, name = tempfile.mkstemp(prefix="fixed-clock-")
    os.close(descriptor)
    Path(name).chmod(0o644)  # Postgres may run as another user.
    atexit.register(Path(name).unlink, missing_ok=True)
    os.environ[FILE_VARIABLE] = name
    os.environ["FIXED_CLOCK_LIBRARIES"] = str(Path(time_machine.__file__).parent.parent)
    os.environ["PYTHONPATH"] = python_path(*filter(None, [os.environ.get("PYTHONPATH")]))
    _set_offset((moment - machine_time()).total_seconds())


@contextmanager
def at(moment: datetime) -> Iterator[None]:
    """The clock jumps to this moment and ticks on. A process that is already running keeps its own time."""
    before = _offset()
    _set_offset((moment - machine_time()).total_seconds())
    try:
        yield
    finally:
        _set_offset(before)


def machine_time() -> datetime:
    """For a test of a container, whose clock is out of our reach."""
    return time_machine.escape_hatch.datetime.datetime.now(UTC) if _traveller else datetime.now(UTC)


def python_path(*folders: Path | str) -> str:
    """A PYTHONPATH with these folders, for a process that is to keep the tests' clock."""
    return os.pathsep.join(map(str, [STARTUP, *folders]))


def follow() -> None:
    """Sets this process's clock by the file."""
    global _traveller
    moment = machine_time().timestamp() + _offset()
    if _traveller:
        _traveller.move_to(moment)
    else:
        _traveller = time_machine.travel(moment).start()
        duckdb_clock.install(_offset)
        os.register_at_fork(after_in_child=follow)  # A fork server may be older than the last jump.
    time.time()  # time-machine ticks from its first reading.


def _offset() -> float:
    return float(Path(os.environ[FILE_VARIABLE]).read_text())


def _set_offset(seconds: float) -> None:
    # In libfaketime's format. It is overwritten in place and at one length, since Postgres may read it at any time.
    with Path(os.environ[FILE_VARIABLE]).open("r+") as file:
        file.write(f"{seconds:+020.6f}\n")
    follow()
