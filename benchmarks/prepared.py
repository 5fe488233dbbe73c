"""A sandbox for large accounts, which makes each day of a report once and puts any window together from those.

Making and compressing a day costs more CPU than syncing it, so on two cores it would be what a benchmark measures.
"""

import gzip
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any

from admob_sandbox import Account, Request, Sandbox
from admob_sandbox.messages import ELEMENT_SEPARATOR, STREAMED_KINDS, Reply, indented
from admob_sandbox.report_spec import MOST_ROWS
from admob_sandbox.wire import GZIP

START = datetime(2026, 6, 15, 20, tzinfo=UTC)  # Fixed, so that the days that one run made serve the next.
GZIP_LEVEL = 6  # zlib's default. Google's is not known.
ROWS_A_CHUNK = 1000

Spec = dict[str, Any]  # A request's reportSpec.


@dataclass(frozen=True)
class Rows:
    count: int
    packed: bytes  # Compact JSON in gzip, with a separator before each row.


class PreparedSandbox(Sandbox):
    """Its clock stands at `now`. Of the sandbox's ways to change a day, it notices only `restate`."""

    def __init__(self, accounts: Iterable[Account], folder: Path) -> None:
        self.now = START
        self.days_made = 0
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        super().__init__(accounts, clock=lambda: self.now)

    def prepare(self, specs: Iterable[Spec], days: Iterable[date]) -> None:
        """Makes these days of these mediation reports for every account, unless the folder has them."""
        for day in days:
            for account in self.accounts:
                self.earnings(account.publisher_id, day)
                for spec in specs:
                    self._rows("mediation", account.publisher_id, spec, day)

    def earnings(self, publisher_id: str, day: date, report: str = "mediation") -> int:
        def add_up() -> bytes:
            return b"%d" % sum(self.totals(report, publisher_id=publisher_id, start=day, end=day).values())

        return int(self._kept(publisher_id, day, report, add_up))

    def _reply(self, request: Request) -> Reply:
        if not (request.kind in STREAMED_KINDS and request.publisher_id and request.start and request.end):
            return super()._reply(request)
        spec, days = request.body["reportSpec"], []
        for day in days_from(request.start, request.end):
            if (room := MOST_ROWS - request.rows) == 0:
                break
            rows = self._rows(request.kind, request.publisher_id, spec, day)
            if rows.count > room:
                rows = self._rows(request.kind, request.publisher_id, spec, day, most=room)
            days.append(rows.packed)
            request.rows += rows.count
        settings = {"currencyCode": self._studio(request.publisher_id).account.currency_code}
        header = b"[" + request.encode({"header": {"dateRange": spec["dateRange"], "localizationSettings": settings}})
        footer = ELEMENT_SEPARATOR + request.encode({"footer": {"matchingRowCount": str(request.rows)}}) + b"\n]"
        if request.asks_for_gzip and request.asks_for_compact_json and self.behaviour.compresses:
            return Reply(200, [gzip.compress(header), *days, gzip.compress(footer)], GZIP)  # Streams can be joined.
        return Reply(200, _unpacked(header, days, footer, request.asks_for_compact_json))

    def _rows(self, kind: str, publisher_id: str, spec: Spec, day: date, most: int = MOST_ROWS) -> Rows:
        spec = spec_for(day, spec) | {"maxReportRows": most}

        def make() -> bytes:
            request = Request(kind, publisher_id, "POST", "", {"prettyPrint": "false"}, {"reportSpec": spec})
            reply = self._reports.answer(self._studio(publisher_id), request)
            body = b"".join(reply.chunks)
            rows = body[body.index(ELEMENT_SEPARATOR) : body.rindex(ELEMENT_SEPARATOR)]
            self.days_made += 1
            return b"%d\n%b" % (request.rows, gzip.compress(rows, GZIP_LEVEL))

        count, _, packed = self._kept(publisher_id, day, [kind, spec], make).partition(b"\n")
        return Rows(int(count), packed)

    def _kept(self, publisher_id: str, day: date, subject: Any, make: Callable[[], bytes]) -> bytes:
        studio = self._studio(publisher_id)
        facts = repr((studio.account, day, day == studio.today(), day > studio.today(), studio.restatements.get(day)))
        path = self._folder / sha256(json.dumps([facts, subject], sort_keys=True).encode()).hexdigest()
        if not path.exists():
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(make())
            Path(file.name).replace(path)
        return path.read_bytes()


def days_from(first: date, last: date) -> list[date]:
    return [first + timedelta(days) for days in range((last - first).days + 1)]


def spec_for(day: date, spec: Spec) -> Spec:
    written = {"year": day.year, "month": day.month, "day": day.day}
    return spec | {"dateRange": {"startDate": written, "endDate": written}}


def _unpacked(header: bytes, days: list[bytes], footer: bytes, is_compact: bool) -> Iterator[bytes]:
    yield header
    for packed in days:
        _, *rows = gzip.decompress(packed).split(ELEMENT_SEPARATOR)
        for start in range(0, len(rows), ROWS_A_CHUNK):
            chunk = rows[start : start + ROWS_A_CHUNK]
            yield ELEMENT_SEPARATOR.join([b"", *(chunk if is_compact else map(indented, chunk))])
    yield footer
