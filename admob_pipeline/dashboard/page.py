"""Makes the page: puts the data, the styles and the scripts into the template, and writes the file."""

import base64
import gzip
import posixpath
import re
import secrets
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.files import replacing
from admob_pipeline.dashboard.answers import ANSWER_MARTS, read_answers, shown_health
from admob_pipeline.dashboard.figures import FIGURE_MARTS, read_accounts, read_figures
from admob_pipeline.marts import open_marts
from admob_pipeline.monitor import check_health
from admob_pipeline.warehouse import Warehouse

ASSETS = Path(__file__).with_name("assets")
STYLES = ("page", "cards", "tables", "widths", "print")  # Each overrides those before it.
RELATIVE_IMPORT = re.compile(r"""(?<= from ")\.\.?/[^"]+(?=";$)""", re.MULTILINE)


def write_dashboard(warehouse: Warehouse, path: Path) -> None:
    """Only reads the warehouse. If anything fails, the page that was at `path` stays."""
    if path.suffix.lower() not in (".html", ".htm"):  # So that a slip can't overwrite the database or the config.
        raise AdmobError(f"The dashboard is a web page, so its name must end in .html, and {path} doesn't.")
    page = render(warehouse)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def render(warehouse: Warehouse) -> str:
    data = msgspec.json.encode(read_marts(warehouse) | {"health": shown_health(check_health(warehouse))})
    template = jinja2.Template(_asset("page.html.jinja"), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return template.render(
        # Base64 has no `<`, so no name can end the element that holds it.
        data=base64.b64encode(gzip.compress(data, compresslevel=4)).decode(),
        nonce=secrets.token_urlsafe(),
        style="".join(_asset(f"styles/{name}.css") for name in STYLES),
        licences=_asset("vendor/LICENSE.txt"),
        chart_library=_asset("vendor/chart.umd.min.js"),
        import_map=_import_map(ASSETS / "scripts"),
    )


def read_marts(warehouse: Warehouse) -> dict[str, Any]:
    """What the scripts know as DATA, apart from its health."""
    with open_marts(warehouse, *FIGURE_MARTS, *ANSWER_MARTS) as session:
        accounts = read_accounts(session)
        if not accounts:
            raise AdmobError(
                f"The marts in {warehouse} have no AdMob report rows, so there is nothing to show. "
                "`admob status` says what the last sync read."
            )
        return {"accounts": accounts, **read_figures(session, accounts), **read_answers(session, accounts)}


def _asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def _import_map(folder: Path) -> dict[str, dict[str, str]]:
    """Gives the browser each ES module as a data: URL, so that the page needs no bundler."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.js"))
    return {"imports": {name: _data_url(name, (folder / name).read_text("utf-8")) for name in names}}


def _data_url(name: str, source: str) -> str:
    """Such a URL is in no folder, so each import is given its name in the map: `../data/days.js` is `data/days.js`."""

    def name_in_map(path: re.Match[str]) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), path.group()))

    # The last line gives the module its own name in the browser's stack traces.
    module = f"{RELATIVE_IMPORT.sub(name_in_map, source)}//# sourceURL={name}"
    return f"data:text/javascript;base64,{base64.b64encode(module.encode()).decode()}"
