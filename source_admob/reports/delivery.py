"""Turns judged days into what is sent, and into what the ledger says of them before and after."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from source_admob.reports import version1
from source_admob.reports.currency import MIXED
from source_admob.reports.ledger import Day, Status
from source_admob.reports.places import Places, Reading
from source_admob.reports.receipts import Receipts
from source_admob.reports.report import Row
from source_admob.reports.verdicts import Judge, Verdict
from source_admob.summary import Tally

MOST_REREADS = 3


@dataclass
class Delivery:
    """Some of an account's days. Its parts go out in this order, with `before` and `after` each in a STATE."""

    before: dict[date, Day] = field(default_factory=dict)  # The days that get records, marked open.
    records: list[Iterable[bytes]] = field(default_factory=list)  # Each day's, as JSON.
    receipts: list[Row] = field(default_factory=list)
    after: dict[date, Day] = field(default_factory=dict)
    record_bytes: int = 0  # Roughly.


@dataclass(frozen=True)
class Packer:
    """Adds days to deliveries."""

    stored: Mapping[date, Day]
    judge: Judge
    places: Places
    receipts: Receipts
    tally: Tally

    def add(self, delivery: Delivery, day: date, verdict: Verdict, reading: Reading) -> None:
        stored = self.stored[day]
        match verdict:
            case Verdict.WHOLE | Verdict.SHORT | Verdict.EXCESS:
                self._send(delivery, day, verdict, reading)
            case Verdict.WORSE:
                shortfall = self.judge.totals.earnings(day) - reading.earnings
                rereads = self._rereads(day, shortfall) if stored.remainder else 0  # Its rows may yet come.
                self.confirm(delivery, day, stored._replace(rereads=rereads))
            case Verdict.EXPIRED:
                digest = self.judge.totals.digest(day, stored.places, self.judge.salt)
                self.confirm(delivery, day, stored.opened()._replace(totals_digest=digest, status=Status.EXPIRED))
            case Verdict.EMPTIED | Verdict.MISSING | Verdict.TOO_MUCH:
                delivery.after[day] = stored.opened()

    def remove(self, delivery: Delivery, day: date) -> None:
        """Sends the day as one that has no rows."""
        self._send(delivery, day, Verdict.WHOLE, Reading())

    def add_misdated(self, delivery: Delivery, misdated: list[bytes]) -> None:
        if misdated:
            delivery.records.append(misdated)
            delivery.record_bytes += sum(map(len, misdated))
            self.tally.rows += len(misdated)
            self.tally.rejected_rows += len(misdated)

    def confirm(self, delivery: Delivery, day: date, entry: Day) -> None:
        """Closes the day, with its receipt."""
        if not (self.judge.period.is_in_next_lookback(day) or entry.rereads):
            entry = entry._replace(rows_digest="")  # This keeps the state small.
        entry = entry._replace(raised_alarm=self.judge.is_alarming(day, entry.remainder))
        delivery.after[day] = entry
        delivery.receipts.append(self.receipts.of(day, entry))

    def _send(self, delivery: Delivery, day: date, verdict: Verdict, reading: Reading) -> None:
        stored, totals, salt = self.stored[day], self.judge.totals, self.judge.salt
        shortfall = totals.earnings(day) - reading.earnings
        remainder = shortfall if verdict is Verdict.SHORT else 0
        if remainder:
            self.places.add_remainder(day, reading, totals.of(day))
        is_whole = verdict is Verdict.WHOLE
        entry = Day(
            places=reading.places,
            totals_digest=totals.digest(day, reading.places, salt),
            difference=remainder - shortfall,
            status=Status.WHOLE if is_whole else Status.DIFFERS,
            has_old_ids=stored.has_old_ids and not (is_whole and reading.rows),  # Otherwise more rows may yet come.
            rows_digest=reading.digest(salt),
            remainder=remainder,
            rereads=0 if is_whole else self._rereads(day, shortfall),
            was_empty=version1.may_hold_old_rows(self.judge.ledger, stored) and not reading.places,
        )
        has_changed = entry.rows_digest != stored.rows_digest or entry.places != stored.places
        if has_changed or (stored.other_currency and entry.places):
            delivery.before[day] = _while_sending(stored, entry)
            delivery.records.append(self.places.lines(day, reading, stored.places))
            delivery.record_bytes += sum(map(len, reading.rows))
            self.tally.rows += reading.places
            self.tally.rejected_rows += reading.rejected
            self.tally.tombstones += max(0, stored.places - reading.places) + len(reading.old_ids or ())
            self.tally.days_sent += 1
        self.confirm(delivery, day, entry)

    def _rereads(self, day: date, shortfall: int) -> int:
        """For a day that differs. It is believed once it is settled and has differed in the same way twice."""
        stored = self.stored[day]
        if self.judge.period.is_young(day):
            return 1
        is_same_way = not stored.is_open and shortfall == stored.shortfall
        if is_same_way or stored.rereads == MOST_REREADS:
            return 0
        return stored.rereads + 1


def _while_sending(stored: Day, new: Day) -> Day:
    """The open day that covers whatever mix of old and new rows a kill may leave."""
    may_hold_rows = stored.may_hold_rows or new.may_hold_rows
    return stored.opened()._replace(
        places=max(stored.places, new.places),
        remainder=0 if may_hold_rows else max(stored.remainder, new.remainder),
        other_currency=MIXED if stored.other_currency else "",
    )
