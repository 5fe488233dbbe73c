"""Slices every stream by account."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from airbyte_cdk.sources.declarative.partition_routers.partition_router import PartitionRouter
from airbyte_cdk.sources.declarative.retrievers import Retriever
from airbyte_cdk.sources.types import StreamSlice

from source_admob.client.logins import Account, Login
from source_admob.components.pages import Pages, snake_case
from source_admob.components.requester import AdmobRequester, publisher_id_of
from source_admob.errors import explained
from source_admob.reports.replies import read_object
from source_admob.runner.mistakes import failure_in_manifest
from source_admob.summary import AccountSummary
from source_admob.sync import Sync


@dataclass
class AccountRouter(PartitionRouter):
    """A slice for each account, unreadable ones too. With SubstreamPartitionRouter, one error ends the stream."""

    config: dict[str, Any]
    listed: Pages
    by_id: AdmobRequester

    def stream_slices(self) -> Iterable[StreamSlice]:
        sync = Sync.of(self.config)
        synced_before = {publisher_id for ledger in sync.ledgers.values() for publisher_id in list(ledger.accounts)}
        for publisher_id in sync.logins.find_accounts(self, sorted(synced_before)):
            yield StreamSlice(partition={"publisher_id": publisher_id}, cursor_slice={})

    def list_accounts(self, login: Login) -> list[dict[str, Any]]:
        return self.listed.items(login=login.name)

    def get_account(self, login: Login, publisher_id: str) -> dict[str, Any]:
        stream_slice = StreamSlice(partition={"login": login.name, "publisher_id": publisher_id}, cursor_slice={})
        return dict(snake_case(self.by_id.ask(stream_slice, read_object, may_be_refused=True).value))

    def get_stream_state(self) -> None:
        return None

    def _no_options(self, **_: Any) -> Mapping[str, Any]:
        return {}

    get_request_params = get_request_headers = get_request_body_data = get_request_body_json = _no_options


@dataclass(kw_only=True)
class AccountRetriever(Retriever):
    """A failure goes to the summary with its account, so that the sync can end with each cause once."""

    config: dict[str, Any]
    name: str
    partition_router: Any
    transformations: list[Any] = field(default_factory=list)
    read_for: str = ""  # Set on a SubstreamPartitionRouter's parent: the stream that its failures belong to.

    @property
    def sync(self) -> Sync:
        return Sync.of(self.config)

    @abstractmethod
    def read_account(self, account: Account, schema: Mapping[str, Any], summary: AccountSummary) -> Iterator[Any]: ...

    def read_records(self, records_schema: Mapping[str, Any], stream_slice: Any = None) -> Iterable[Any]:
        return self._read_slice(stream_slice, records_schema, self.read_account)

    def _read_slice(
        self, stream_slice: StreamSlice, schema: Mapping[str, Any], read: Callable[..., Iterator[Any]]
    ) -> Iterator[Any]:
        publisher_id = publisher_id_of(stream_slice)
        summary = AccountSummary(self.sync.summary, self.read_for or self.name, publisher_id)
        try:
            yield from read(self.sync.logins.account(publisher_id), schema, summary)
        except Exception as error:  # noqa: BLE001
            summary.fail(failure_in_manifest(error) or explained(error))
        self.sync.summary.accounts_done.append((summary.stream, publisher_id))

    def transform(self, record: dict[str, Any]) -> None:
        for transformation in self.transformations:
            transformation.transform(record, config=self.config, stream_state={}, stream_slice=None)
