"""Reads one day that is too large for one reply, in parts that together hold each row exactly once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from source_admob.codes import Code
from source_admob.errors import TRANSIENT, AdmobError, ConfigError, TooLargeError
from source_admob.reports.early import EarlyRequests
from source_admob.reports.fields import Dimension
from source_admob.reports.report import Fetch, Fetched, Filters, Query, Row
from source_admob.reports.windows import FILL

MAX_FILTER_VALUES = 500


class PartsDisagreeError(AdmobError):
    """A filter that AdMob ignored would double rows, and one that it didn't understand would lose them."""

    def __init__(self, dimension: Dimension) -> None:
        cause = (
            f"This day has to be read in parts by {dimension.name}, and the parts disagree with AdMob's own "
            f"list of values. If the next sync fails too, use a custom report without {dimension.name}."
        )
        super().__init__(cause, TRANSIENT, Code.CANT_SPLIT)


class _Part(NamedTuple):
    values: list[str]
    query: Query
    expected_rows: int


class DaySplitter:
    """Splits by the report's own dimensions, APP first, then AD_UNIT, then the others.

    It remembers how large each part was, so that the next day starts with requests that fit.
    """

    def __init__(self, fetch: Fetch, requests: EarlyRequests, row_cap: int) -> None:
        self.splits = 0
        self._fetch = fetch  # For the small reports that list a dimension's values.
        self._requests = requests
        self._row_cap = row_cap
        self._sizes: dict[Filters, int] = {}

    def in_one_request(self, query: Query, expected_rows: int) -> Query | None:
        """The request that is tried first, unless so many rows are split at once."""
        if expected_rows >= self._row_cap:
            return None
        return replace(query, can_shrink=query.can_shrink or not query.report.is_campaign)

    def unsplit(self, query: Query) -> Iterable[Row]:
        """The records of one reply, or a TooLargeError."""
        fetched = self._requests.fetch(query)
        if self._is_cut(fetched):
            raise TooLargeError
        return fetched.records

    def records(self, query: Query, expected_rows: int) -> Iterable[Row]:
        """All of a day's records, however many requests that takes."""
        if whole := self.in_one_request(query, expected_rows):
            with suppress(TooLargeError):
                return self.unsplit(whole)
        if not query.report.is_campaign and (split := self._find_split(query)):
            dimension, values = split
            return self._in_parts(query, dimension, values, expected_rows)
        fetched = self._requests.fetch(query)  # It can't be split, but it may fit today, or given time.
        if self._is_cut(fetched):
            raise self._no_exact_split(query, fetched.records)
        return fetched.records

    def _is_cut(self, fetched: Fetched) -> bool:
        return fetched.row_count >= self._row_cap

    def _find_split(self, query: Query) -> tuple[Dimension, list[str]] | None:
        """A dimension and all its values, from a small report: the lists can lack an app that has earnings."""
        filters = dict(query.report.filters)
        for dimension in query.report.dimensions:
            if dimension.name == "DATE" or len(filters.get(dimension.name, ())) == 1:
                continue
            fetched = self._fetch(replace(query, report=query.report.by([dimension.name])))
            values = {record[dimension.column] for record in fetched.records}
            if dimension.name in filters and not values <= set(filters[dimension.name]):
                raise PartsDisagreeError(dimension)  # The filter was ignored, so splitting further would never end.
            # Filters can only include, so no filter would reach the rows that have no value.
            if not self._is_cut(fetched) and None not in values and len(values) > 1:
                return dimension, sorted(values)
        return None

    def _in_parts(self, query: Query, dimension: Dimension, values: list[str], expected_rows: int) -> Iterator[Row]:
        self.splits += 1
        report = query.report
        filters = {value: report.only(dimension.name, [value]).filters for value in values}
        known_sizes = {value: self._sizes.get(filters[value], 0) for value in values}
        guessed_size = max(expected_rows, 2 * self._row_cap) / len(values)
        parts = [
            _Part(
                group,
                replace(query, report=report.only(dimension.name, group)),
                sum(known_sizes[value] for value in group),
            )
            for group in self._groups({value: size or guessed_size for value, size in known_sizes.items()})
        ]
        requests = [self.in_one_request(part.query, part.expected_rows) for part in parts]
        try:
            for index, part in enumerate(parts):
                self._send_early(requests[index:])
                found: Counter[str] = Counter()
                for record in self.records(part.query, part.expected_rows):
                    found[record[dimension.column]] += 1
                    yield record
                _check_values(part, set(found), dimension)
                self._sizes |= {filters[value]: size for value, size in found.items()}
        finally:
            self._requests.drop(requests)  # If the day is read again, that needs new replies.

    def _send_early(self, requests: Iterable[Query | None]) -> None:
        for query in requests:
            if not (query and self._requests.has_room):
                return  # A part that is split again needs the room for its own parts.
            self._requests.send(query)

    def _groups(self, sizes: Mapping[str, float]) -> list[list[str]]:
        """Packs the values into requests. There are always at least two."""
        groups: list[list[str]] = []
        room = 0.0
        for value, size in sizes.items():
            if not groups or size > room or len(groups[-1]) == MAX_FILTER_VALUES:
                groups.append([])
                room = FILL * self._row_cap
            groups[-1].append(value)
            room -= size
        if len(groups) > 1:
            return groups
        values, middle = groups[0], len(sizes) // 2
        return [values[:middle], values[middle:]]

    def _no_exact_split(self, query: Query, records: Iterable[Row]) -> ConfigError:
        values: dict[Dimension, set[str]] = {field: set() for field in query.report.dimensions if not field.label_of}
        for record in records:
            for dimension, seen in values.items():
                seen.add(record[dimension.column])
        widest = max(values, key=lambda dimension: len(values[dimension]))
        return ConfigError(
            f"This day passes AdMob's cap of {self._row_cap:,} rows, and no dimension splits it exactly. "
            f"Drop {widest.name}: read this data through a custom report without it.",
            Code.CANT_SPLIT,
        )


def _check_values(part: _Part, found: set[str], dimension: Dimension) -> None:
    """A value without rows leaves its money to the remainder. Without earnings, nothing would show such a loss."""
    has_ignored_filter = bool(found - set(part.values))
    has_lost_rows = len(found) < len(part.values) and not part.query.report.has_earnings
    if has_ignored_filter or has_lost_rows:
        raise PartsDisagreeError(dimension)
