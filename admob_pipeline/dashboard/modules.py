"""Carries the page's ES modules inside the page, with no bundler.

An import map gives the browser each module as a data: URL. Such a URL is in no folder, so a relative import can't be
resolved from it, and is rewritten as the name that the map has: `../data/days.js` becomes `data/days.js`.
"""

import base64
import posixpath
import re
from pathlib import Path

RELATIVE_IMPORT = re.compile(r"""(?<= from ")\.\.?/[^"]+(?=";$)""", re.MULTILINE)


def import_map(folder: Path) -> dict[str, dict[str, str]]:
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.js"))
    return {"imports": {name: _data_url(name, (folder / name).read_text("utf-8")) for name in names}}


def _data_url(name: str, source: str) -> str:
    def name_in_map(path: re.Match[str]) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), path.group()))

    # The last line gives the module its own name in the browser's stack traces.
    module = f"{RELATIVE_IMPORT.sub(name_in_map, source)}//# sourceURL={name}"
    return f"data:text/javascript;base64,{base64.b64encode(module.encode()).decode()}"
