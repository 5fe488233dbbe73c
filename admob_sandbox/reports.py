"""Answers report requests: the header, rows and footer, and the replies kept on disk for benchmarks."""

import hashlib
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

import msgspec

from admob_sandbox.behaviour import Behaviour
from admob_sandbox.facts import Studio
from admob_sandbox.messages import ApiError, Reply, Request, json_array, json_reply
from admob_sandbox.report_rows import Query
from admob_sandbox.report_spec import Spec, check_behaviour, read_spec
from admob_sandbox.wire import GZIP, gzip_chunks

RowEditor = Callable[[Request, list[dict[str, Any]]], list[dict[str, Any]]]


class Reports:
    def __init__(self, row_cap: int, cache: Path | None, shuffle: bool, behaviour: Behaviour) -> None:
        self._behaviour = behaviour
        self.row_cap = row_cap
        self.editor: RowEditor | None = None
        self.is_delayed = False
        self._cache, self._shuffle = cache, shuffle
        self._times_asked: defaultdict[str, Iterator[int]] = defaultdict(partial(count, 1))

    def answer(self, studio: Studio, request: Request) -> Reply:
        spec = read_spec(request.kind, request.body)
        check_behaviour(spec, self._behaviour, studio.today())
        if request.kind == "campaign" and not studio.account.has_campaigns:
            raise ApiError(400, "Request contains an invalid argument.")
        order = next(self._times_asked[repr((request.path, spec))]) if self._shuffle else 0
        if self._cache is None or self.editor:
            return Reply(200, self._render(studio, request, spec, order))
        order %= 2  # The cache keeps only two orders.
        is_compressed = request.asks_for_gzip and self._behaviour.compresses
        form = (order, is_compressed, request.asks_for_compact_json)
        key = repr((studio.fingerprint(), request.kind, spec, self.row_cap, form, self.is_delayed, self._behaviour))
        path = self._cache / f"{hashlib.sha256(key.encode()).hexdigest()}.reply"
        if not path.exists():
            chunks = self._render(studio, request, spec, order)
            if is_compressed:
                chunks = gzip_chunks(chunks, zlib.Z_DEFAULT_COMPRESSION)
            _save(path, chain([b"%d\n" % request.rows], chunks))
        with path.open("rb") as file:
            request.rows = int(file.readline())
        return Reply(200, _saved_body(path), GZIP if is_compressed else {})

    def _render(self, studio: Studio, request: Request, spec: Spec, order: int) -> Iterable[bytes]:
        rows: Iterable[Any]
        query = Query(studio, request.kind, spec, self._behaviour, order)
        request.rows, rows = query.run(min(self.row_cap, spec.max_report_rows))
        if editor := self.editor:
            rows = editor(request, msgspec.to_builtins(list(rows)))
            request.rows = len(rows)
        if request.kind == "campaign":
            return json_reply(request, {"rows": list(rows)} if request.rows else {}).chunks
        header = _header(studio, spec) | self._behaviour.more_in_header
        footer = _footer(studio, spec, request.rows, self.is_delayed) | self._behaviour.more_in_footer
        return json_array(request, chain([{"header": header}], ({"row": row} for row in rows), [{"footer": footer}]))


def _header(studio: Studio, spec: Spec) -> dict[str, Any]:
    settings = {"currencyCode": studio.account.currency_code} | msgspec.to_builtins(spec.localization_settings)
    header = {"dateRange": spec.date_range, "localizationSettings": settings}
    if spec.time_zone:
        header["reportingTimeZone"] = spec.time_zone
    return header


def _footer(studio: Studio, spec: Spec, rows: int, is_delayed: bool) -> dict[str, Any]:
    warnings = {}
    if is_delayed and spec.date_range.start_date.to_date() <= studio.today() <= spec.date_range.end_date.to_date():
        warnings["DATA_DELAYED"] = "Data for the latest hours is still being processed."
    if spec.localization_settings.currency_code not in (None, studio.account.currency_code):
        warnings["REPORT_CURRENCY_NOT_ACCOUNT_CURRENCY"] = "Earnings are converted from the account's currency."
    footer: dict[str, Any] = {"matchingRowCount": str(rows)} if rows else {}
    if warnings:
        footer["warnings"] = [{"type": kind, "description": text} for kind, text in warnings.items()]
    return footer


def _save(path: Path, chunks: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.writelines(chunks)
    Path(file.name).replace(path)


def _saved_body(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.readline()
        yield from iter(partial(file.read, 1 << 20), b"")
