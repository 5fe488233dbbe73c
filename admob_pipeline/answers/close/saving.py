"""Saves a close without ever overwriting a workbook that has other figures, since finance may have booked those."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from io import BytesIO
from itertools import count, takewhile
from pathlib import Path

from admob_pipeline.answers.close.figures import Close
from admob_pipeline.answers.close.workbook import RATES_SHEET, workbook_bytes
from admob_pipeline.common.files import replacing
from admob_pipeline.common.money import rounded

MOST_NAME_CHARACTERS = 60


@dataclass(frozen=True)
class Contents:
    """The figures in a workbook's cells. An app that is renamed, or a month that becomes final, changes none."""

    title: object
    accounts: set[object]
    numbers: Counter[tuple[object, ...]]  # Each row's, after its sheet's name.
    totals: dict[str, Decimal]  # By currency.


@dataclass(frozen=True)
class Saved:
    path: Path
    kept: Path | None  # The latest workbook before it, which has other figures.
    old: Contents | None  # Of that workbook. None if it can't be read.
    new: Contents | None


def default_path(close: Close) -> Path:
    """Such as admob-2026-11.xlsx, or admob-2026-11-kites-ios.xlsx for an app."""
    words = re.findall(r"\w+", " ".join(app.label for app in close.chosen_apps).casefold())
    apps = "".join(f"-{word}" for word in words)[:MOST_NAME_CHARACTERS]
    return Path(f"admob-{close.period}{apps}.xlsx")


def save(close: Close, path: Path) -> Saved:
    """To `path`, or to the next of NAME-v2.xlsx, NAME-v3.xlsx and so on if the latest has other figures."""
    content = workbook_bytes(close)
    versions = list(takewhile(_has_content, _versions(path)))
    new = _read(BytesIO(content)) if versions else None
    if versions and _read(versions[-1]) == new:
        target = versions.pop()
    else:
        target = next(version for version in _versions(path) if version not in versions)
    with replacing(target) as draft:
        draft.write_bytes(content)
    kept = versions[-1] if versions else None
    return Saved(target, kept, _read(kept) if kept else None, new)


def what_was_kept(saved: Saved) -> str:
    old, new = saved.old, saved.new
    if not (old and new and old.title == new.title):
        return f"Kept {saved.kept}, which holds something else."
    changes = []
    for code in old.totals | new.totals:
        zero = rounded(0, code)
        then, now = old.totals.get(code, zero), new.totals.get(code, zero)
        changes.append(f"{then:,} {code} then, {now:,} {code} now ({now - then:+,})")
    if old.accounts != new.accounts:
        which = "other accounts"
    else:
        which = "the same total, divided otherwise" if old.totals == new.totals else "other figures"
    return f"Kept {saved.kept}, which has {which}: {'; '.join(changes)}."


def _versions(path: Path) -> Iterator[Path]:
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}-v{number}")


def _has_content(path: Path) -> bool:
    try:
        return path.is_file() and path.stat().st_size > 0
    except OSError:  # Writing it will fail too, and say why.
        return False


def _read(file: Path | BytesIO) -> Contents | None:
    """None if it can't be read as a workbook."""
    import openpyxl  # It is slow to load, and a first close doesn't need it.

    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and other features that aren't read.
            sheets = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(file, data_only=True)}
    except Exception:  # noqa: BLE001 - openpyxl passes on whatever its zip and XML readers raise.
        return None
    sheets.pop(RATES_SHEET, None)  # Its figures follow from those of the accounts.
    numbers: Counter[tuple[object, ...]] = Counter()
    for name, rows in sheets.items():
        for row in rows:
            if figures := [cell for cell in row if isinstance(cell, int | float) and cell]:
                numbers[name, *figures] += 1
    rows = sheets.get("Accounts") or [(None,)]
    accounts = set()
    totals = {}
    for row in rows:
        match row:
            case (account, "Final" | "Not final", *_):
                accounts.add(account)
            case ("Total", _, str(code), int(amount) | float(amount), *_):
                totals[code] = rounded(round(amount * 10**6), code)
    return Contents(rows[0][0], accounts, numbers, totals)
