"""A spell is a run of days on which the same thing was wrong. It is one piece of news, however long it lasts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from admob_pipeline.answers.alerts.finding import STANDING_DAYS
from admob_pipeline.marts.norms import Norm

URGENT_DAYS = 7  # After that it may well be meant, as when an ad source was taken out.


@dataclass(frozen=True)
class Spell:
    rows: list[Norm]
    is_urgent: bool

    @property
    def began(self) -> date:
        return self.rows[0].date_day

    @property
    def when(self) -> str:
        last = self.rows[-1].date_day
        return f"on {last}" if last == self.began else f"from {self.began} to {last}"


def standing_spell(wrong: Sequence[Norm], last_day: date) -> Spell | None:
    """From the days on which it was wrong, oldest first. A break doesn't end a spell unless its alert has lapsed."""
    if not wrong or last_day - wrong[-1].date_day >= timedelta(STANDING_DAYS):
        return None
    rows = [wrong[-1]]
    for row in reversed(wrong[:-1]):
        if rows[0].date_day - row.date_day > timedelta(STANDING_DAYS):
            break
        rows.insert(0, row)
    return Spell(rows, is_urgent=last_day - rows[0].date_day < timedelta(URGENT_DAYS))
