"""DuckDB reads the clock in C++, where time-machine doesn't reach. So each connection gets macros that hide its own."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

MACROS = """
    create or replace temp macro now() as make_timestamptz(epoch_us(system.main.now()) + {microseconds});
    create or replace temp macro get_current_timestamp() as now();
    create or replace temp macro current_date() as cast(now() as date);
"""


def install(offset: Callable[[], float]) -> None:
    """`offset` gives the seconds to add. Most processes never import DuckDB, so this doesn't."""
    if "duckdb" in sys.modules:
        _add_macros(sys.modules["duckdb"], offset)
    else:
        sys.meta_path.insert(0, _AfterImport(offset))


def _add_macros(duckdb: ModuleType, offset: Callable[[], float]) -> None:
    connect = duckdb.connect

    def connect_on_our_clock(*arguments: Any, **options: Any) -> Any:
        connection = connect(*arguments, **options)
        connection.execute(MACROS.format(microseconds=round(offset() * 1_000_000)))
        return connection

    duckdb.connect = connect_on_our_clock


class _AfterImport:
    """An import hook, which adds the macros once DuckDB has been imported in the usual way."""

    def __init__(self, offset: Callable[[], float]) -> None:
        self._offset = offset

    def find_spec(self, name: str, path: Any, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "duckdb" or not (spec := PathFinder.find_spec(name, path)):
            return None
        execute = spec.loader.exec_module

        def execute_and_add_macros(module: ModuleType) -> None:
            execute(module)
            _add_macros(module, self._offset)

        spec.loader.exec_module = execute_and_add_macros
        return spec
