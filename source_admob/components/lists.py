"""The list streams: accounts, apps, ad units and the rest."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import dpath
import msgspec

from source_admob.client.logins import Account
from source_admob.components.accounts import AccountRetriever
from source_admob.components.pages import Pages
from source_admob.errors import AdmobError, IgnoredError
from source_admob.summary import AccountSummary

Resource = dict[str, Any]  # One item of a list.


@dataclass(kw_only=True)
class ListRetriever(AccountRetriever):
    """All of an account's list or nothing: its `pages`, under the account or under each of its `parents`.

    Rows are shaped here and not with AddFields, whose templates would evaluate an app named 2048 or None.
    """

    primary_key: list[str]
    pages: Pages | None = None  # Without them, the account itself.
    parents: Pages | None = None
    column_sources: dict[str, list[str]] = field(default_factory=dict)  # The first path with a value is used.

    def read_records(self, records_schema: Mapping[str, Any], stream_slice: Any = None) -> Iterable[Any]:
        return self._read_slice(stream_slice, records_schema, partial(self.read_account, partition=stream_slice))

    def read_account(
        self,
        account: Account,
        schema: Mapping[str, Any],
        summary: AccountSummary,
        partition: Mapping[str, Any] | None = None,
    ) -> Iterator[Resource]:
        """What the partition holds, such as a parent's app_id, can be used in the request and as a column."""
        known = {**(partition or {}), "publisher_id": account.publisher_id}
        items = [msgspec.structs.asdict(account) | {"name": f"accounts/{account.publisher_id}"}]
        if self.parents:
            items = _children(items, self.parents, known, summary)
        if self.pages:
            items = _children(items, self.pages, known, summary)
        shared = {"publisher_id": account.publisher_id, "synced_at": self.sync.summary.synced_at}
        rows = {}  # By key, since a list that changes while it is paged can repeat an item.
        for item in items:
            row = {column: self._value(known | item | shared, column) for column in schema["properties"]}
            key = tuple(row[column] for column in self.primary_key)
            if not all(isinstance(part, str) and part for part in key):
                raise AdmobError(f"AdMob sent an item without its id ({', '.join(self.primary_key)}).")
            self.transform(row)
            rows[key] = row
        yield from rows.values()

    def _value(self, item: Resource, column: str) -> Any:
        if column not in self.column_sources:
            return item.get(column)
        for path in self.column_sources[column]:
            if value := dpath.get(item, path, separator=".", default=None):
                return value
        return None


def _children(
    parents: list[Resource], pages: Pages, partition: Mapping[str, Any], summary: AccountSummary
) -> list[Resource]:
    children = []
    for parent in parents:
        try:
            items = pages.items(**{**partition, "parent": quote(parent["name"])})
        except IgnoredError as refusal:
            summary.warn(refusal.code, str(refusal))
            if refusal.status == HTTPStatus.FORBIDDEN:  # So it is under every parent, and each try uses up quota.
                break
        else:
            children += [item | {"parent": parent} for item in items]
    return children
