"""Single requests outside any sync, for `admob doctor`. They go through the manifest's own components."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote, urlsplit

from airbyte_cdk.sources.declarative.models import DeclarativeStream, HTTPAPIBudget
from airbyte_cdk.sources.declarative.parsers.manifest_component_transformer import ManifestComponentTransformer
from airbyte_cdk.sources.declarative.parsers.model_to_component_factory import ModelToComponentFactory
from airbyte_cdk.sources.streams.call_rate import APIBudget

from source_admob.client.logins import Account, Login
from source_admob.client.quota import QuotaWaits
from source_admob.client.transport import is_compressed
from source_admob.components.accounts import AccountRetriever, AccountRouter
from source_admob.components.lists import ListRetriever
from source_admob.components.reports import ReportRetriever
from source_admob.config import load_manifest
from source_admob.config.manifest import stream_name
from source_admob.errors import TRANSIENT, AdmobError, IgnoredError
from source_admob.reports.period import YOUNG_DAYS
from source_admob.reports.report import EARNINGS, Query, Report, Row
from source_admob.reports.shortfall import Shortfall
from source_admob.runner.manifest import Manifest
from source_admob.runner.manifest_checks import OUR_CLASSES
from source_admob.sync import Sync

__all__ = [
    "EARNINGS",
    "TRANSIENT",
    "YOUNG_DAYS",
    "Account",
    "AdmobError",
    "IgnoredError",
    "Login",
    "Probe",
    "Query",
    "Report",
    "ReportReply",
    "RequestLimitError",
    "Shortfall",
]

MOST_QUOTA_WAIT_SECONDS = 5
PARENTS_READ = 3  # Of a list that has one request for each parent. Google allows only 120 a minute.


class RequestLimitError(Exception):
    """The account has had all of its report requests."""


@dataclass(frozen=True)
class ReportReply:
    body: bytes | bytearray
    records: Iterable[Row]
    is_cut: bool  # It has the most rows that a reply can hold.
    is_compressed: bool
    seconds: float


class Probe:
    """Takes a cleaned config. A failure is an AdmobError, and an IgnoredError if a sync would go on after it."""

    def __init__(self, config: Mapping[str, Any], most_report_requests: int) -> None:
        self._sync = Sync(config)
        self._sync.quota_waits = QuotaWaits(MOST_QUOTA_WAIT_SECONDS, least_seconds=0)
        config = {**config, "sync": self._sync}
        manifest = Manifest(load_manifest()).with_streams(None, has_custom_reports=True)
        self.concurrency: int = manifest["concurrency_level"]["default_concurrency"]
        self._sync.pace.most_requests = self.concurrency
        quotas = _build(ModelToComponentFactory(), HTTPAPIBudget, manifest["api_budget"], config)
        self._budget = _CountingBudget(quotas, most_report_requests)
        retrievers = _build_retrievers(manifest, config, self._budget)
        self._lists = {each.name: each for each in retrievers if isinstance(each, ListRetriever)}
        self._reports = {each.name: each for each in retrievers if isinstance(each, ReportRetriever)}
        self._router: AccountRouter = self._lists["accounts"].partition_router

    @property
    def logins(self) -> list[Login]:
        """What each lists, or why it fails, is known once `find_accounts` has run."""
        return self._sync.logins.all

    @property
    def reports(self) -> dict[str, Report]:
        return {name: retriever.report for name, retriever in self._reports.items()}

    @property
    def suggested_reports(self) -> list[str]:
        return [name for name, retriever in self._reports.items() if retriever.parameters.get("suggested", True)]

    def find_accounts(self) -> dict[str, Account | AdmobError]:
        """The accounts that a first sync would read, or why each can't be read."""
        accounts: dict[str, Account | AdmobError] = {}
        for publisher_id in self._sync.logins.find_accounts(self._router, synced_before=()):
            try:
                accounts[publisher_id] = self._sync.logins.account(publisher_id)
            except AdmobError as error:
                accounts[publisher_id] = error
        return accounts

    def token_reply(self, login: Login) -> dict[str, Any]:
        """What Google said of a working login's token, without the token."""
        reply = login.authenticator.last_answer.value
        return {key: reply[key] for key in ("scope", "refresh_token_expires_in") if key in reply}

    def googles_time(self) -> datetime | None:
        """When the latest token was issued, by the Date header of its reply."""
        answers = [login.authenticator.last_answer for login in self.logins if login.authenticator]
        moments = [_moment(answer.headers.get("Date")) for answer in answers if answer is not None]
        return max(filter(None, moments), default=None)

    def get_account(self, login: Login, publisher_id: str) -> dict[str, Any]:
        return self._router.get_account(login, publisher_id)

    def read_list(self, stream: str, publisher_id: str) -> list[dict[str, Any]]:
        """Google's own items, in snake case."""
        retriever = self._lists[stream]
        items = [{"name": f"accounts/{publisher_id}"}]
        for pages in filter(None, (retriever.parents, retriever.pages)):
            parents = [quote(item["name"]) for item in items[:PARENTS_READ]]
            items = [item for parent in parents for item in pages.items(publisher_id=publisher_id, parent=parent)]
        return items

    def ask(self, account: Account, query: Query) -> ReportReply:
        retriever = self._retriever_for(query.report)
        answer = retriever.request(account, query)
        fetched = retriever.flatten(account, query, answer.value)
        is_cut = fetched.row_count >= retriever.row_cap
        return ReportReply(answer.as_sent, fetched.records, is_cut, is_compressed(answer), answer.seconds)

    def report_requests(self, account: Account) -> int:
        return self._budget.report_requests[account.publisher_id]

    def _retriever_for(self, report: Report) -> ReportRetriever:
        """A stream's own if there is one, since the manifest judges some refusals by the stream's name."""
        same_type = [each for each in self._reports.values() if each.report.report_type == report.report_type]
        return next((each for each in same_type if each.report == report), same_type[0])


class _CountingBudget(APIBudget):
    """The manifest's quotas, and a limit on each account's reports. Every attempt passes here, retries too."""

    def __init__(self, quotas: APIBudget, most_report_requests: int) -> None:
        super().__init__(policies=[])
        self._quotas, self._most = quotas, most_report_requests
        self.report_requests: Counter[str] = Counter()

    def acquire_call(self, request: Any, block: bool = True, timeout: float | None = None) -> None:
        path = urlsplit(request.url).path
        if path.endswith("Report:generate"):
            publisher_id = path.split("/")[-2]
            if self.report_requests[publisher_id] >= self._most:
                raise RequestLimitError(f"The limit of {self._most} report requests was reached.")
            self.report_requests[publisher_id] += 1
        self._quotas.acquire_call(request, block, timeout)


class _RetrieverKeeper(ModelToComponentFactory):
    """Keeps each retriever that it builds, since a stream doesn't give its own out."""

    def __init__(self, budget: APIBudget) -> None:
        super().__init__(api_budget=budget)
        self.retrievers: list[AccountRetriever] = []

    def create_custom_component(self, model: Any, config: Mapping[str, Any], **kwargs: Any) -> Any:
        component = super().create_custom_component(model, config, **kwargs)
        if isinstance(component, AccountRetriever):
            self.retrievers.append(component)
        return component


def _build_retrievers(manifest: Mapping[str, Any], config: Mapping[str, Any], budget: APIBudget) -> list[Any]:
    """Those of the lists, the built-in reports and the custom reports, in that order."""
    streams = [
        stream
        for stream in manifest["streams"]
        if stream.get("retriever", {}).get("class_name", "").startswith(OUR_CLASSES)
    ]
    [template] = [each["stream_template"] for each in manifest["dynamic_streams"] if each["name"] == "custom_reports"]
    streams += [
        template | {"$parameters": {"name": report["name"], "report_type": report["report_type"]}}
        for report in config["custom_reports"]
    ]
    factory = _RetrieverKeeper(budget)
    for stream in streams:
        if stream_name(stream) != "accounts":  # One router finds the accounts. Building the others would take longest.
            stream = stream | {"retriever": stream["retriever"] | {"partition_router": None}}
        _build(factory, DeclarativeStream, stream, config)
    return list({retriever.name: retriever for retriever in factory.retrievers}.values())


def _build(factory: ModelToComponentFactory, model: Any, declared: Mapping[str, Any], config: Mapping[str, Any]) -> Any:
    definition = ManifestComponentTransformer().propagate_types_and_parameters("", declared, {})
    return factory.create_component(model, definition, config)


def _moment(date_header: str | None) -> datetime | None:
    with suppress(ValueError):
        return parsedate_to_datetime(date_header or "").replace(tzinfo=UTC)  # HTTP's dates are always in GMT.
    return None
