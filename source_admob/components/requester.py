"""Sends the requests that the manifest describes."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from airbyte_cdk.sources.declarative.auth import DeclarativeOauth2Authenticator
from airbyte_cdk.sources.declarative.requesters import HttpRequester
from airbyte_cdk.sources.declarative.requesters.request_options import InterpolatedRequestOptionsProvider
from airbyte_cdk.sources.streams.call_rate import APIBudget
from airbyte_cdk.sources.types import StreamSlice

from source_admob.client.attempts import TokenRefusedError
from source_admob.client.logins import Login
from source_admob.client.oauth import LoginAuthenticator
from source_admob.client.sender import Request, Sender
from source_admob.client.transport import Answer, Decode, Transport
from source_admob.errors import AdmobError, ConfigError
from source_admob.reports.early import Turn
from source_admob.reports.replies import read_page
from source_admob.sync import Sync

_making_authenticators = threading.Lock()


def publisher_id_of(stream_slice: Mapping[str, Any]) -> str:
    """The slice's account or, under a SubstreamPartitionRouter, its parent's. Empty if it has none."""
    if "publisher_id" in stream_slice:
        return str(stream_slice["publisher_id"])
    return publisher_id_of(stream_slice["parent_slice"]) if "parent_slice" in stream_slice else ""


@dataclass(kw_only=True)
class AdmobRequester(HttpRequester):
    """The CDK's own has one login, follows redirects, and takes a broken HTTP 200 for an empty reply.

    A slice names the `login` to use, or else the `publisher_id` whose login is used. These are the keys that it obeys.
    """

    url: Any = None
    http_method: Any = "GET"
    request_parameters: dict[str, Any] | None = None
    request_headers: dict[str, Any] | None = None
    request_body_json: dict[str, Any] | None = None
    authenticator: Any = None
    error_handler: Any = None
    collection: str = ""  # For a list: the key under which each page has its items. Otherwise any object will do.

    def __post_init__(self, parameters: Mapping[str, Any]) -> None:
        if not isinstance(self.authenticator, DeclarativeOauth2Authenticator):
            raise ConfigError("manifest.yaml: AdmobRequester needs an OAuthAuthenticator, with no token updater.")
        self.request_options_provider = InterpolatedRequestOptionsProvider(
            request_parameters=self.request_parameters,
            request_headers=self.request_headers,
            request_body_json=self.request_body_json,
            config=self.config,
            parameters=parameters,
        )
        super().__post_init__(parameters)
        sync = Sync.of(self.config)
        budget, timeout = self.api_budget or APIBudget([]), self.config["request_timeout_seconds"]
        transport = Transport(budget, sync.pace, timeout, sync.summary)
        self._sync = sync
        self._sender = Sender(transport, self.error_handler, sync.summary, sync.quota_waits, sync.stopped)
        self._page_tokens: dict[StreamSlice, set[str]] = {}  # Those seen so far in each slice's list.

    def send_request(self, *_: Any, **options: Any) -> Answer:
        """One page of a list, for a SimpleRetriever."""
        stream_slice, page_parameters = options["stream_slice"], options.get("request_params") or {}
        if any(options.get(key) for key in ("path", "request_headers", "request_body_data", "request_body_json")):
            raise ConfigError("manifest.yaml: with AdmobRequester, inject_into must be request_parameter.")
        if options.get("next_page_token") and "pageToken" not in page_parameters:
            raise ConfigError("manifest.yaml: with AdmobRequester, a page_token_option must set pageToken.")
        self._refuse_endless_list(stream_slice, page_parameters.get("pageToken"))
        return self.ask(stream_slice, partial(read_page, collection=self.collection), page_parameters)

    def ask(
        self,
        stream_slice: StreamSlice,
        decode: Decode,
        more_parameters: Mapping[str, Any] | None = None,
        *,
        can_shrink: bool = False,
        may_be_refused: bool = False,
        turn: Turn | None = None,
    ) -> Answer:
        request = Request(
            self.get_method().value,
            self.get_url(stream_slice=stream_slice),
            decode,
            headers=self.get_request_headers(stream_slice=stream_slice),
            params={**self.get_request_params(stream_slice=stream_slice), **(more_parameters or {})},
            json=self.get_request_body_json(stream_slice=stream_slice),
            can_shrink=can_shrink,
            may_be_refused=may_be_refused,
            turn=turn,
        )
        if name := stream_slice.get("login"):
            answer = self._send(request, name, self._sync.logins.named(name))
        else:
            publisher_id = publisher_id_of(stream_slice)
            answer = self._sync.logins.send(
                publisher_id, partial(self._send, request, f"{self.name} of {publisher_id}")
            )
        self._sync.quota_waits.reset()
        return answer

    def _send(self, request: Request, subject: str, login: Login) -> Answer:
        """If AdMob refuses the token, it gets one more try with a fresh one."""
        with _making_authenticators:
            if not login.authenticator:
                login.authenticator = LoginAuthenticator.of(login, self.authenticator, self._sender)
        token = login.authenticator.get_access_token()
        with suppress(TokenRefusedError):
            return self._sender.send(request, subject, login.authenticator)
        self._sync.summary.retries += 1
        login.authenticator.replace_token(token)
        return self._sender.send(request, subject, login.authenticator)

    def _refuse_endless_list(self, stream_slice: StreamSlice, page_token: str | None) -> None:
        if page_token is None:
            self._page_tokens[stream_slice] = set()
        elif page_token in self._page_tokens[stream_slice]:
            raise AdmobError("AdMob sent the same page token twice, so the list would never end.")
        else:
            self._page_tokens[stream_slice].add(page_token)
