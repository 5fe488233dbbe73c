"""Turns judged days into what is sent, and into what the ledger says of them before and after."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from source_admob.reports import version1
from source_admob.reports.currency import MIXED
from source_admob.reports.ledger import Day, Status
from source_admob.reports.places import Places, Reading
from source_admob.reports.receipts import Receipts
from source_admob.reports.report import EARNINGS, Row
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
            case Verdict.WHOLE | Verdict.DIFFERS | Verdict.NO_TOTAL:
                self._send(delivery, day, verdict, reading)
            case Verdict.WORSE:
                shortfall = self.judge.shortfall(day, reading).micros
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
        delivery.after[day] = entry
        delivery.receipts.append(self.receipts.of(day, entry))

    def _send(self, delivery: Delivery, day: date, verdict: Verdict, reading: Reading) -> None:
        stored, judge = self.stored[day], self.judge
        shortfall = judge.shortfall(day, reading)
        if shortfall.remainder:
            self.places.add_remainder(day, reading, shortfall.remainder)
        remainder = shortfall.remainder.get(EARNINGS, 0)
        is_whole = verdict is Verdict.WHOLE
        entry = Day(
            places=reading.places,
            totals_digest=judge.totals.digest(day, reading.places, judge.salt),
            difference=remainder - shortfall.micros,
            status=Status.WHOLE if is_whole else Status.DIFFERS,
            has_old_ids=stored.has_old_ids and not (is_whole and reading.rows),  # Otherwise more rows may yet come.
            rows_digest=reading.digest(judge.salt),
            remainder=remainder,
            rereads=0 if is_whole else self._rereads(day, shortfall.micros),
            was_empty=version1.may_hold_old_rows(judge.ledger, stored) and not reading.places,
        )
        places_in_use = max(stored.places, version1.places_before_wipe(judge.ledger, stored, reading.places))
        may_be_unsent = stored.is_open or stored.status is Status.EXPIRED
        if self._has_changed(day, entry) or (may_be_unsent and places_in_use):
            delivery.before[day] = _while_sending(stored, entry, places_in_use)
            delivery.records.append(self.places.lines(day, reading, places_in_use))
            delivery.record_bytes += sum(map(len, reading.rows))
            self.tally.rows += reading.places
            self.tally.rejected_rows += reading.rejected
            self.tally.tombstones += max(0, places_in_use - reading.places) + len(reading.old_ids or ())
            self.tally.days_sent += 1
        self.confirm(delivery, day, entry)

    def _has_changed(self, day: date, new: Day) -> bool:
        stored = self.stored[day]
        if new.places != stored.places or (stored.other_currency and new.places):
            return True
        has_dropped_digest = not stored.rows_digest and not self.judge.period.is_in_next_lookback(day)
        if has_dropped_digest and self.judge.adds_up(day, stored):  # It was read only in case late rows had come.
            return new.remainder != stored.remainder
        return new.rows_digest != stored.rows_digest

    def _rereads(self, day: date, shortfall: int) -> int:
        """For a day that differs. It is believed once it is settled and has differed in the same way twice."""
        stored = self.stored[day]
        if self.judge.period.is_young(day):
            return 1
        is_same_way = not stored.is_open and shortfall == stored.shortfall
        if is_same_way or stored.rereads == MOST_REREADS:
            return 0
        return stored.rereads + 1


def _while_sending(stored: Day, new: Day, places_in_use: int) -> Day:
    """The open day that covers whatever mix of old and new rows a kill may leave."""
    opened = stored.opened()._replace(other_currency=MIXED if stored.other_currency else "")
    if stored.may_hold_rows or new.may_hold_rows:
        return opened._replace(places=max(places_in_use, new.places), remainder=0)
    return opened._replace(places=max(stored.places, new.places), remainder=new.remainder or stored.remainder)
