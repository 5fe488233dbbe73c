"""The report streams."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from airbyte_cdk.sources.declarative.retrievers import Retriever
from airbyte_cdk.sources.types import StreamSlice

from source_admob.client.logins import Account
from source_admob.client.transport import Answer
from source_admob.codes import Code
from source_admob.components.accounts import AccountRetriever
from source_admob.components.cursor import CursorSettings
from source_admob.components.extractor import ReportResponse, RowExtractor
from source_admob.config.custom_reports import report_of
from source_admob.errors import AdmobError, ConfigError
from source_admob.reports.days import AccountReader
from source_admob.reports.early import Turn
from source_admob.reports.job import Job
from source_admob.reports.period import Slices
from source_admob.reports.receipts import RECEIPTS_STREAM
from source_admob.reports.replies import Reply, read_campaign_report, read_report
from source_admob.reports.report import Fetched, Query
from source_admob.runner.handover import Handover
from source_admob.summary import AccountSummary

logger = logging.getLogger(__name__)

STARTS_WITHOUT_STATE = (
    "%s of %s has no state, and start_date isn't set, so it is read from %s, as initial_sync_days says. "
    "For earlier days, set start_date."
)


@dataclass(kw_only=True)
class ReportRetriever(AccountRetriever):
    """A report has no pages for a paginator to follow, and a day is compared with AdMob's total before it is sent."""

    parameters: Mapping[str, Any]
    requester: Any
    extractor: RowExtractor
    row_cap: int
    small_lookback_rows: int
    incremental_sync: Any

    def __post_init__(self) -> None:
        self.report = report_of(self.parameters, self.config["custom_reports"])
        self._cursor = CursorSettings.of(self.incremental_sync, self.config)
        self._slices: dict[str, list[StreamSlice]] = defaultdict(list)

    def read_records(self, records_schema: Mapping[str, Any], stream_slice: Any = None) -> Iterable[Any]:
        """An account's days are judged together. So its slices, which come in order, are read once the last is here."""
        self._slices[stream_slice["publisher_id"]].append(stream_slice)
        if date.fromisoformat(stream_slice["end_time"]) >= self._cursor.end:
            yield from super().read_records(records_schema, stream_slice)

    def read_account(self, account: Account, schema: Mapping[str, Any], summary: AccountSummary) -> Iterator[Handover]:
        ledger = self.sync.ledgers[self.name]
        has_no_start = account.publisher_id not in ledger.accounts and not self.config["start_date"]
        reader = AccountReader(self._job(account, schema), ledger, summary)
        if has_no_start:  # Some destinations make a Clear look like a first sync.
            logger.info(STARTS_WITHOUT_STATE, self.name, account.publisher_id, reader.first_day)
        with self.sync.pace.reader(), closing(reader.read()) as deliveries:
            for delivery in deliveries:
                handover = Handover(self.name, account.publisher_id, delivery)
                yield handover
                handover.wait(self.sync.stopped)

    def fetch(self, account: Account, query: Query, turn: Turn | None = None) -> Fetched:
        return self.flatten(account, query, self.request(account, query, turn).value)

    def request(self, account: Account, query: Query, turn: Turn | None = None) -> Answer:
        """One request, as the manifest words it."""
        report = query.report
        request = {
            "first_day": query.first_day,
            "last_day": query.last_day,
            "dimensions": [field.name for field in report.dimensions],
            "metrics": [field.name for field in report.metrics],
            "filters": [{"dimension": name, "matchesAny": {"values": list(values)}} for name, values in report.filters],
            "currency_code": self._asked_currency(query),
            "row_cap": self.row_cap,
        }
        stream_slice = StreamSlice(partition={"publisher_id": account.publisher_id}, cursor_slice=request)
        decode = read_campaign_report if report.is_campaign else read_report
        answer: Answer = self.requester.ask(stream_slice, decode, can_shrink=query.can_shrink, turn=turn)
        return answer

    def flatten(self, account: Account, query: Query, reply: Reply) -> Fetched:
        account_columns = _account_columns(account, self._asked_currency(query))
        if reply.currency_code not in (None, account_columns["currency_code"]):
            raise AdmobError(f"AdMob answered in {reply.currency_code}, not {account_columns['currency_code']}.")
        if query.report.dimensions == self.report.dimensions:  # Totals, and lists of values, would only repeat them.
            self._pass_on_warnings(reply, account, query)
        return Fetched(len(reply.rows), self.extractor.extract_records(ReportResponse(reply, query, account_columns)))

    def _asked_currency(self, query: Query) -> str:
        return "" if query.report.is_campaign or query.in_account_currency else self.config["currency_code"]

    def _pass_on_warnings(self, reply: Reply, account: Account, query: Query) -> None:
        for warning in reply.warnings:
            kind = warning.get("type", "OTHER")
            if kind == "REPORT_CURRENCY_NOT_ACCOUNT_CURRENCY" and self.config["currency_code"]:
                continue  # The user asked for that.
            cause = f"AdMob warns {kind}. {warning.get('description', '')}".strip()
            self.sync.summary.warn(Code.ADMOB_WARNING, cause, self.name, account.publisher_id, query.days)

    def _job(self, account: Account, schema: Mapping[str, Any]) -> Job:
        sync, cursor = self.sync, self._cursor
        first_slice, *_ = self._slices[account.publisher_id]
        lookback_first = date.fromisoformat(first_slice["start_time"])
        selected = sync.selected_columns[self.name] or schema["properties"]
        gives_payment = self.parameters.get("receipts_in_account_currency") and RECEIPTS_STREAM in sync.selected_columns
        return Job(
            stream=self.name,
            report=self.report,
            config=self.config,
            account_columns=_account_columns(account, "" if self.report.is_campaign else self.config["currency_code"]),
            payment_currency=account.currency_code if gives_payment else None,
            selected_columns=[column for column in selected if column in schema["properties"]],
            today=sync.began.astimezone(ZoneInfo(account.reporting_time_zone)).date(),
            synced_at=sync.summary.synced_at,
            slices=Slices(lookback_first, cursor.end, cursor.start, cursor.lookback_days, cursor.step_days),
            row_cap=self.row_cap,
            small_lookback_rows=self.small_lookback_rows,
            fetch=partial(self.fetch, account),
            transform=self.transform if self.transformations else None,
            memory=sync.memory,
            pace=sync.pace,
        )


def _account_columns(account: Account, asked_currency: str) -> dict[str, str]:
    return {
        "publisher_id": account.publisher_id,
        "currency_code": asked_currency or account.currency_code,
        "reporting_time_zone": account.reporting_time_zone,
    }


@dataclass
class ReceiptRetriever(Retriever):
    """Reads nothing. A receipt must follow its day's rows, which are in another stream, so it travels with those."""

    transformations: list[Any]

    def __post_init__(self) -> None:
        if self.transformations:
            raise ConfigError(f"manifest.yaml: {RECEIPTS_STREAM} takes no transformations.")

    def read_records(self, records_schema: Mapping[str, Any], stream_slice: Any = None) -> Iterable[Any]:
        return ()
