"""Turns the slices that the search found into causes, blaming none for money that is only unattributed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from babel import Locale

from admob_pipeline.answers.arrays import Rows
from admob_pipeline.answers.explain.detail import Detail
from admob_pipeline.answers.explain.explanation import Cause
from admob_pipeline.answers.explain.figure import Figure, volume_and_price, volume_part
from admob_pipeline.answers.explain.search import (
    LEAST_CHANGE,
    LEAST_SHARE,
    MOST_CAUSES,
    Slice,
    find_causes,
    largest_change,
)
from admob_pipeline.common.money import format_money
from admob_pipeline.marts.names import Names

LEAST_SHARED_CHANGE = 0.15  # What no cause holds is one itself, if it moved by this share.


@dataclass(frozen=True)
class Measured:
    where: dict[str, str | None]
    micros: Figure
    impressions: Figure
    change: int  # The part of its change that unattributed money can't account for.


def name_causes(
    detail: Detail,
    total: Figure,
    currency_code: str,
    names: Names,
    *,
    app_id: str | None,
    fallen_apps: Collection[str],
    least_change: float,
) -> list[Cause]:
    """Those that stand out. If none does, though the total moved by `least_change`, where the change is largest.

    `app_id` is the app that was asked about, and `fallen_apps` are those that raise `revenue_drop`.
    """
    attributed = ~detail.having("app_id", None)
    if not attributed.any():
        return []

    def among_all_rows(part: Slice) -> Slice:
        rows = np.zeros_like(attributed)
        rows[attributed] = part.rows
        return Slice(part.keys, rows)

    table = detail.table(attributed)
    parts = [among_all_rows(part) for part in find_causes(table)]
    for fallen in fallen_apps:
        parts = _with_app(parts, detail, fallen)
    parts = _with_the_rest(parts, detail, attributed)
    found = [each for part in parts if (each := _measure(detail, part, app_id))][:MOST_CAUSES]
    stands_out = bool(found)
    if not stands_out and abs(total.change) >= least_change * total.usual > 0:
        largest = _measure(detail, among_all_rows(largest_change(table, is_drop=total.change < 0)), app_id)
        found = [largest] if largest else []

    causes = []
    for each in found:
        label = _label(each.where, names, is_alone=len(found) == 1)
        amount = format_money(each.change, currency_code, signed=True)
        if each.change != each.micros.change:
            amount += " beyond what is unattributed"
        how = volume_and_price(each.micros, each.impressions)
        text = f"{label}: {amount}{_share_of(each.change, total.change)}; {how}"
        volume = round(Fraction(volume_part(each.micros, each.impressions) * each.change, each.micros.change))
        price = each.change - volume
        causes.append(
            Cause(each.where, label, currency_code, each.micros.usual, each.change, volume, price, stands_out, text)
        )
    return causes


def _with_app(parts: list[Slice], detail: Detail, app_id: str) -> list[Slice]:
    """An app that an alert names is a cause, unless the causes already say where most of its drop is."""
    of_app = detail.having("app_id", app_id)
    explained = np.zeros_like(of_app)
    for part in parts:
        if set(part.keys) - {"publisher_id"}:
            explained |= part.rows & of_app
    if detail.micros(explained).change <= detail.micros(of_app).change / 2:
        return parts
    others = [Slice(part.keys, part.rows & ~of_app) for part in parts]
    return [Slice(("app_id",), of_app), *(part for part in others if part.rows.any())]


def _with_the_rest(parts: list[Slice], detail: Detail, attributed: Rows) -> list[Slice]:
    """The search looks for what differs from its neighbours, so it can pass over a move that all of them share."""
    rest = attributed & ~np.any([np.zeros_like(attributed), *(part.rows for part in parts)], axis=0)
    micros = detail.micros(rest)
    least = max(LEAST_SHARED_CHANGE * micros.usual, LEAST_SHARE * detail.micros(attributed).usual)
    return [*parts, Slice((), rest)] if abs(micros.change) >= least > 0 else parts


def _measure(detail: Detail, part: Slice, app_id: str | None) -> Measured | None:
    """None if half of its change or more may be money that went into the unattributed rows, or came out of them."""
    rows = part.rows
    where = {key: detail.values[key][rows.argmax()] for key in part.keys}
    if app_id and not where:
        where = {"app_id": app_id}
    unattributed = detail.unattributed_beside(rows)

    if set(where) <= {"publisher_id"} and unattributed.any():  # That money is the account's, whatever its app.
        micros = detail.micros(rows | unattributed)
        has_moved = abs(micros.change) > LEAST_CHANGE * abs(micros.usual)
        return Measured(where, micros, detail.impressions(rows | unattributed), micros.change) if has_moved else None

    micros = detail.micros(rows)
    # Each account by itself, since one's detail may catch up while another's falls behind.
    shifts = [detail.micros(np.arange(len(rows)) == row).change for row in np.flatnonzero(unattributed)]
    doubtful = sum(shift for shift in shifts if shift * micros.change < 0)
    if abs(doubtful) >= abs(micros.change) / 2:
        return None
    return Measured(where, micros, detail.impressions(rows), micros.change + doubtful)


def _label(where: Mapping[str, str | None], names: Names, *, is_alone: bool) -> str:
    """Such as "Unity Ads in Brazil, in Pebble Quest"."""
    parts = [part for part in (_ads(where, names), _country(where)) if part]
    subject, place = " in ".join(parts), _place(where, names)
    if subject and place:
        text = f"{subject}, in {place}" if len(parts) > 1 else f"{subject} in {place}"
    else:
        text = subject or place
    if text.startswith(("the ad unit ", "an unknown ")):
        return text[0].upper() + text[1:]
    return text or ("Everything" if is_alone else "Everything else")


def _ads(where: Mapping[str, str | None], names: Names) -> str:
    source = ""
    if "ad_source_id" in where:
        source = names.ad_source(where["ad_source_id"]) if where["ad_source_id"] else "an unknown ad source"
    if "format" not in where:
        return source
    ads = f"{(where['format'] or 'unknown').replace('_', ' ').capitalize()} ads"
    return f"{ads} from {source}" if source else ads


def _country(where: Mapping[str, str | None]) -> str:
    if "country" not in where:
        return ""
    code = where["country"]
    return Locale("en").territories.get(code, code) if code else "an unknown country"


def _place(where: Mapping[str, str | None], names: Names) -> str:
    if "ad_unit_id" in where:
        return names.ad_unit(where["ad_unit_id"]) if where["ad_unit_id"] else "an unknown ad unit"
    if app_id := where.get("app_id"):
        return names.app(app_id)
    return where.get("publisher_id") or ""


def _share_of(part: int, total: int) -> str:
    if part * total <= 0:
        return ""
    direction = "drop" if total < 0 else "rise"
    if part / total >= 1.005:
        return f", more than the whole {direction}"
    return f", {part / total:.0%} of the {direction}"
