"""Makes the page, and puts it in place."""

import shutil
import tempfile
from pathlib import Path

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.dashboard.page import render
from admob_pipeline.dashboard.queries import read_marts
from admob_pipeline.monitor import check_health
from admob_pipeline.warehouse import Warehouse


def write_dashboard(warehouse: Warehouse, path: Path) -> None:
    """Only reads the warehouse. If anything fails, the page that was at `path` stays."""
    if path.suffix.lower() not in (".html", ".htm"):  # So that a slip can't overwrite the database or the config.
        raise AdmobError(f"The dashboard is a web page, so its name must end in .html, and {path} doesn't.")
    health = check_health(warehouse)
    # Opening the file between two steps of a sync would lock that sync out.
    if not warehouse.is_readable_during_sync and any(run.status == "running" for run in health.runs):
        raise AdmobError(f"A sync is writing to {warehouse}. Make the dashboard when it has ended.")
    page = render(read_marts(warehouse), health)
    try:
        _replace(path.resolve(), page)
    except OSError as error:
        raise AdmobError(f"Can't write {path}: {error.strerror}.") from None


def _replace(path: Path, text: str) -> None:
    """A web server that is serving the file never sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".dashboard-") as folder:
        draft = Path(folder, path.name)
        draft.write_text(text, encoding="utf-8")
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
