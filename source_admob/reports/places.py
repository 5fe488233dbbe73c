"""Holds a day's records until it is judged, and gives each its place. Places that it no longer fills get tombstones.

To withdraw a row one must know its key, and a day's keys don't fit in a state. So a row's key is its place in its day.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256

from orjson import dumps

from source_admob.reports.cells import MICROS
from source_admob.reports.report import EARNINGS, Report, Row
from source_admob.reports.rows import NEGATIVE_EARNINGS, hashed
from source_admob.reports.schema import columns
from source_admob.reports.version1 import OldIds

# What `lines` adds to a record. The digest of a day's rows leaves these out.
PLACE_COLUMNS = ("id", "day_row_number", "day_row_count", "is_remainder", "synced_at", "_ab_cdc_deleted_at")


@dataclass
class Reading:
    """One day's rows as AdMob gave them once."""

    # Each record as JSON without its braces, which takes a third of a dict's memory.
    rows: list[bytes] = field(default_factory=list)
    old_ids: list[str] | None = None  # Gathered only for a day that has them.
    earnings: int = 0
    impressions: int = 0
    clicks: int = 0
    rejected: int = 0
    negative: int = 0  # The rejected rows whose only fault is negative earnings.
    remainder: bytes | None = None

    @property
    def places(self) -> int:
        return len(self.rows) + (1 if self.remainder else 0)

    def sums(self, report: Report) -> dict[str, int]:
        """Those that a remainder makes up, as far as the report has them."""
        sums = {EARNINGS: self.earnings, "impressions": self.impressions, "clicks": self.clicks}
        return {
            metric.exact_column: sums[metric.exact_column] for metric in report.metrics if metric.exact_column in sums
        }

    def digest(self, salt: bytes) -> str:
        """States hold these, so with another recipe every recent day would be sent again."""
        if not self.places:
            return ""
        hasher = sha256(salt)
        for start in range(0, len(self.rows), 64):  # Joining a few rows is quicker than a call for each.
            hasher.update(b"".join(self.rows[start : start + 64]))
        hasher.update(self.remainder or b"")
        return hasher.hexdigest()[:16]


class Places:
    """`transform` applies the manifest's transformations to a record."""

    def __init__(
        self,
        report: Report,
        account_columns: Mapping[str, str],
        synced_at: str,
        transform: Callable[[Row], None] | None,
    ) -> None:
        self.absent_metrics = [metric.column for metric in report.metrics]  # Those that no record has had so far.
        self._report = report
        self._account_columns = account_columns
        self._synced_at = synced_at
        self._transform = transform
        self._misdated_ids: set[str] = set()

    def hold(self, records: Iterable[Row], readings: Mapping[date, Reading]) -> list[bytes]:
        """Adds each record to its day. Returns those whose date is none of these days, unless seen before."""
        by_date = {str(day): reading for day, reading in readings.items()}
        old_ids = OldIds(self._report)
        misdated = []
        for record in records:
            reading = by_date.get(record["date"])
            if reading is None:
                misdated.append(record)
                continue
            reading.earnings += record.get(EARNINGS) or 0
            reading.impressions += record.get("impressions") or 0
            reading.clicks += record.get("clicks") or 0
            if record["validation_error"]:
                reading.rejected += 1
                reading.negative += record["validation_error"] == NEGATIVE_EARNINGS
            if self.absent_metrics:
                self.absent_metrics = [name for name in self.absent_metrics if record[name] is None]
            if reading.old_ids is not None:
                reading.old_ids.append(old_ids.of(record))
            if self._transform:
                self._transform(record)
            reading.rows.append(dumps(record)[1:-1])
        for reading in readings.values():
            reading.rows.sort()  # Dimensions come first in a record, so this is the order of their values.
        return self._new_misdated(misdated, min(readings))

    def add_remainder(self, day: date, reading: Reading, amounts: Mapping[str, int]) -> None:
        """The row that holds the day's total less its rows."""
        record: Row = {name: None for name in columns(self._report) if name not in PLACE_COLUMNS}
        record |= self._account_columns
        record["date"] = str(day)
        record["dimension_key"] = self._id(day, "remainder")
        record |= amounts
        record["estimated_earnings"] = record[EARNINGS] / MICROS
        if self._transform:
            self._transform(record)
        reading.remainder = dumps(record)[1:-1]

    def lines(self, day: date, reading: Reading, places_in_use: int) -> Iterator[bytes]:
        """The day's tombstones, then its rows, each as JSON."""
        tombstone = self._tombstone(day)
        for old_id in reading.old_ids or ():
            yield dumps(tombstone | {"id": old_id})
        for number in range(reading.places + 1, places_in_use + 1):
            yield dumps(tombstone | {"id": self._id(day, number), "day_row_number": number})

        # Text is put together by hand here, since decoding and encoding each row again would halve the speed.
        template = (
            b'{"id":"%s",%s,"day_row_number":%d,"day_row_count":%s,"is_remainder":%s,'
            b'"synced_at":"' + self._synced_at.encode() + b'","_ab_cdc_deleted_at":null}'
        )
        places, prefix = reading.places, self._id_prefix(day)
        for number, row in enumerate(reading.rows, 1):
            count = b"%d" % places if number == places else b"null"
            yield template % (_hash(f"{prefix}{number}").encode(), row, number, count, b"false")
        if reading.remainder:
            yield template % (self._id(day, places).encode(), reading.remainder, places, b"%d" % places, b"true")

    def _id_prefix(self, day: date) -> str:
        """Unlike a row's dimension_key, an id isn't the hash of a JSON array, so the two are never equal."""
        return f"{self._account_columns['publisher_id']}/{day}/"

    def _id(self, day: date, place: int | str) -> str:
        return _hash(f"{self._id_prefix(day)}{place}")

    def _tombstone(self, day: date) -> Row:
        """Its counts and money are zero, so that it adds nothing where it isn't deleted."""
        record: Row = dict.fromkeys(columns(self._report))
        for metric in self._report.metrics:
            if metric.adds_up:
                record[metric.column] = record[metric.exact_column] = 0
        return record | {
            "publisher_id": self._account_columns["publisher_id"],
            "currency_code": self._account_columns["currency_code"],
            "date": str(day),
            "synced_at": self._synced_at,
            "_ab_cdc_deleted_at": self._synced_at,
        }

    def _new_misdated(self, misdated: list[Row], first_day: date) -> list[bytes]:
        """Such a row has no place, and no metrics, since a sum would count them. They are in raw_row."""
        repeats: Counter[tuple[str, str]] = Counter()
        lines = []
        for row in misdated:
            amounts = str([row[metric.exact_column] for metric in self._report.metrics])
            key = (row["dimension_key"], amounts)
            row_id = hashed([*key, repeats[key]])
            repeats[key] += 1
            if row_id in self._misdated_ids:
                continue
            self._misdated_ids.add(row_id)
            record = dict.fromkeys(columns(self._report)) | row
            record |= {"id": row_id, "is_remainder": False, "synced_at": self._synced_at}
            record["date"] = row["date"] or str(first_day)  # Some destinations refuse a null cursor.
            for metric in self._report.metrics:
                record[metric.column] = record[metric.exact_column] = None
            if self._transform:
                self._transform(record)
            lines.append(dumps(record))
        return lines


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]
