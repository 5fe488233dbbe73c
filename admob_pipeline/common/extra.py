"""Checks for the `pipeline` extra, since the `admob` command is installed even without it."""

from importlib.util import find_spec

from admob_pipeline.common.errors import AdmobError

EXTRA_MODULES = (
    "babel",
    "dbt",
    "duckdb",
    "filelock",
    "mcp",
    "numpy",
    "openpyxl",
    "psycopg2",
    "pyarrow",
    "rich",
    "typer",
    "xlsxwriter",
)


def require_extra() -> None:
    if missing := ", ".join(name for name in EXTRA_MODULES if find_spec(name) is None):
        raise AdmobError(
            f"The admob command needs the `pipeline` extra (missing: {missing}).\n"
            "Install it from the project's folder with: pip install '.[pipeline]'\n"
            "or, wherever you installed from, as: airbyte-source-admob[pipeline]"
        )
