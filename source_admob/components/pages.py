"""Reads a list to its end."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from airbyte_cdk.sources.declarative.retrievers import SimpleRetriever
from airbyte_cdk.sources.types import StreamSlice

CAMEL_CASE = re.compile(r"[a-z]+([A-Z][a-z]*)+")


@dataclass
class Pages:
    """Keeps the stream's transformations and slices from a nested SimpleRetriever. They are for the finished rows."""

    retriever: SimpleRetriever

    def items(self, **partition: Any) -> list[dict[str, Any]]:
        """The manifest's templates see `partition` as their stream_slice."""
        stream_slice = StreamSlice(partition=partition, cursor_slice={})
        return [snake_case(item) for item in self.retriever.read_records({}, stream_slice)]


def snake_case(value: Any) -> Any:
    """Renames the API's field names at every depth. KeysToSnakeCase would change the keys that are ids too."""
    if isinstance(value, Mapping):
        return {_snake_case_name(key): snake_case(item) for key, item in value.items()}
    if isinstance(value, list):
        return [snake_case(item) for item in value]
    return value


def _snake_case_name(key: str) -> str:
    return re.sub("[A-Z]", r"_\g<0>", key).lower() if CAMEL_CASE.fullmatch(key) else key
