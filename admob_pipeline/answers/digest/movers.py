"""The apps whose last seven days differ most from the seven before."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from admob_pipeline.answers.explain.comparison import Figure
from admob_pipeline.answers.explain.wording import change
from admob_pipeline.common.periods import Period
from admob_pipeline.marts.names import Names
from admob_pipeline.marts.norms import History, Norm, read_histories
from admob_pipeline.warehouse import Session

MOST_MOVERS = 3
LEAST_CHANGE = 0.02  # of the app's week before
WEEK = timedelta(7)


@dataclass(frozen=True)
class Mover:
    publisher_id: str
    app_id: str
    label: str
    currency_code: str
    previous_micros: int
    actual_micros: int
    change_micros: int
    text: str


def largest_movers(session: Session, day: date, accounts: list[str], names: Names) -> list[Mover]:
    """Currencies can't be compared, so each mover is weighed by its share of what its currency earned."""
    movers: list[Mover] = []
    sizes: Counter[str] = Counter()
    for history in read_histories(session, Period.ending(day, 14), accounts):
        sizes[history.latest.currency_code] += sum(row.estimated_earnings_micros for row in history.account)
        movers += _of_account(history, day, names)
    movers.sort(key=lambda mover: (-abs(mover.change_micros) / max(sizes[mover.currency_code], 1), mover.app_id))
    return movers[:MOST_MOVERS]


def _of_account(history: History, day: date, names: Names) -> list[Mover]:
    finished = {row.date_day for row in history.account}
    days = {each for each in Period.ending(day, 7).days() if each in finished and each - WEEK in finished}

    def compare(rows: list[Norm], column: str) -> Figure:
        previous = sum(getattr(row, column) for row in rows if row.date_day + WEEK in days)
        return Figure(previous, sum(getattr(row, column) for row in rows if row.date_day in days))

    shift = compare(history.account, "unattributed_micros").change
    currency_code = history.latest.currency_code
    movers = []
    for app_id, rows in history.apps.items():
        micros = compare(rows, "estimated_earnings_micros")
        # What went into the unattributed, or came out of it, may be this app's.
        doubtful = abs(shift) if shift * micros.change < 0 else 0
        if abs(micros.change) > max(2 * doubtful, LEAST_CHANGE * micros.usual):
            label = names.app(app_id)
            text = f"{label}: {change(micros, currency_code)}"
            movers.append(
                Mover(
                    history.publisher_id, app_id, label, currency_code, micros.usual, micros.actual, micros.change, text
                )
            )
    return movers
