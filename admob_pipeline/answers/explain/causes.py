"""Turns the slices that the search found into causes, blaming none for money that is only unattributed."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from admob_pipeline.answers.explain import wording
from admob_pipeline.answers.explain.comparison import Figure
from admob_pipeline.answers.explain.detail import Detail
from admob_pipeline.answers.explain.explanation import Cause
from admob_pipeline.answers.explain.noise import Rows
from admob_pipeline.answers.explain.search import LEAST_CHANGE, Slice, find_causes, largest_change
from admob_pipeline.common.money import spoken
from admob_pipeline.marts.names import Names


@dataclass(frozen=True)
class Measured:
    where: dict[str, str | None]
    micros: Figure
    impressions: Figure
    change: int  # The part of its change that unattributed money can't account for.


def name_causes(
    detail: Detail, total: Figure, much: float, app_id: str | None, currency_code: str, names: Names
) -> list[Cause]:
    """Those that stand out. If none does, though the total moved by the share `much`, where the change is largest."""
    attributed = ~detail.having("app_id", None)
    if not attributed.any():
        return []
    table = detail.table(attributed)
    found = [each for part in find_causes(table) if (each := _measure(detail, attributed, part, app_id))]
    stands_out = bool(found)
    if not stands_out and abs(total.change) >= much * total.usual > 0:
        largest = _measure(detail, attributed, largest_change(table, is_drop=total.change < 0), app_id)
        found = [largest] if largest else []

    causes = []
    for each in found:
        label = wording.label(each.where, names, is_alone=len(found) == 1)
        amount = spoken(each.change, currency_code, signed=True)
        if each.change != each.micros.change:
            amount += " beyond what is unattributed"
        how = wording.how(each.micros, each.impressions)
        text = f"{label}: {amount}{wording.share_of(each.change, total.change)}; {how}"
        volume = round(Fraction(volume_part(each.micros, each.impressions) * each.change, each.micros.change))
        price = each.change - volume
        causes.append(
            Cause(each.where, label, currency_code, each.micros.usual, each.change, volume, price, stands_out, text)
        )
    return causes


def volume_part(micros: Figure, impressions: Figure) -> int:
    """The change in impressions, at the usual eCPM. New revenue is all volume."""
    if not (micros.usual and impressions.usual):
        return micros.change
    return round(Fraction(micros.usual * impressions.change, impressions.usual))


def _measure(detail: Detail, attributed: Rows, part: Slice, app_id: str | None) -> Measured | None:
    """None if half of its change or more may be money that went into the unattributed rows, or came out of them."""
    rows = np.zeros_like(attributed)
    rows[attributed] = part.rows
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
