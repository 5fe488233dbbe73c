"""The `admob` command, from login to dashboard, and `report` for notebooks."""

import warnings
from collections.abc import Mapping, Sequence
from datetime import date
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from source_admob.config import AdmobError, ConfigError

if TYPE_CHECKING:
    import pyarrow as pa

__all__ = ["AdmobError", "ConfigError", "report"]

EXTRA_MODULES = ("babel", "dbt", "duckdb", "filelock", "numpy", "psycopg2", "pyarrow", "rich", "typer", "xlsxwriter")


def require_extra() -> None:
    if missing := ", ".join(name for name in EXTRA_MODULES if find_spec(name) is None):
        raise AdmobError(
            f"The admob command needs the `pipeline` extra (missing: {missing}).\n"
            "Install it from the project's folder with: pip install '.[pipeline]'\n"
            "or, wherever you installed from, as: airbyte-source-admob[pipeline]"
        )


def expand_home(path: Path) -> Path:
    """The path with a leading `~` or `~user` replaced by that home folder."""
    try:
        return path.expanduser()
    except RuntimeError:
        raise AdmobError(f"There is no home folder for {path.parts[0]} in {path}. Write ~/ for your own.") from None


def report(
    config: str | Path | Mapping[str, Any] = "secrets/config.json",
    *,
    by: str | Sequence[str] = (),
    metrics: str | Sequence[str] = (),
    filters: Mapping[str, str | Sequence[str]] | None = None,
    month: str | None = None,
    start: str | date | None = None,
    end: str | date | None = None,
    last: int | None = None,
    currency: str | None = None,
    type: str = "mediation",  # noqa: A002
) -> "pa.Table":
    """Asks AdMob one question, as `admob report` does. Returns all of the answer, or raises `AdmobError`.

    `config` is the connector's config or its file. `start` and `end` are the command's --from and --to.

        report(by="app,country", month="2026-11", filters={"country": ["US", "CA"]}).to_pandas()
    """
    require_extra()
    from admob_pipeline.answers.report.asking import ask

    answer = ask(
        config,
        by=by,
        metrics=metrics,
        filters=filters or {},
        month=month,
        start=start,
        end=end,
        last=last,
        currency=currency,
        report_type=type,
    )
    for warning in answer.warnings:
        warnings.warn(warning, stacklevel=2)
    return answer.table
