"""Turns a report's reply into records."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from airbyte_cdk.sources.declarative.extractors.record_extractor import RecordExtractor

from source_admob.reports.replies import Reply
from source_admob.reports.report import Query, Row
from source_admob.reports.rows import flatten


@dataclass(frozen=True)
class ReportResponse:
    reply: Reply
    query: Query
    account_columns: Mapping[str, str]


@dataclass
class RowExtractor(RecordExtractor):
    """Flattens rows and converts micros, as reports/rows.py shows. One AddFields would cost more than all of that."""

    def extract_records(self, response: ReportResponse) -> Iterable[Row]:  # type: ignore[override]
        return flatten(response.query, response.reply.rows, response.account_columns)
