"""The manifest's OAuthAuthenticator, once for each login."""

import threading
from dataclasses import fields
from typing import Any, Self

from airbyte_cdk.sources.declarative.auth import DeclarativeOauth2Authenticator
from airbyte_cdk.utils import AirbyteTracedException
from airbyte_cdk.utils.airbyte_secrets_utils import add_to_secrets

from source_admob.client.logins import Login
from source_admob.client.sender import Request, Sender
from source_admob.client.transport import Answer
from source_admob.codes import Code
from source_admob.config import hide
from source_admob.errors import TRANSIENT, AccessError, AdmobError
from source_admob.reports.replies import BrokenReplyError, read_object


class LoginAuthenticator(DeclarativeOauth2Authenticator):
    """The CDK decides when to refresh, what to send and how to read the reply. Only the sending is ours.

    The CDK's own has no timeout, follows any redirect with the secrets, and knows nothing of the error handler.
    """

    login: Login
    sender: Sender
    last_answer: Answer | None = None

    @classmethod
    def of(cls, login: Login, declared: DeclarativeOauth2Authenticator, sender: Sender) -> Self:
        settings = {field.name: getattr(declared, field.name) for field in fields(declared) if field.init}
        settings["config"] = {**declared.config, **login.credentials}
        authenticator = cls(**settings, parameters={})
        authenticator.login, authenticator.sender = login, sender
        authenticator._token_refresh_lock = threading.RLock()  # The CDK's one lock lets one login hold up all others.
        return authenticator

    def get_access_token(self) -> str:
        with self._token_refresh_lock:
            if self.login.error:
                raise AccessError(str(self.login.error), self.login.error.failure_type, Code.LOGIN_FAILED)
            return super().get_access_token()

    def replace_token(self, refused: str) -> None:
        with self._token_refresh_lock:
            if self.get_access_token() == refused:  # Otherwise another worker has replaced it.
                self.refresh_and_set_access_token()

    def _make_handled_request(self) -> Any:
        request = Request(
            "POST",
            str(self.get_token_refresh_endpoint()),
            self._decode,
            headers=self.build_refresh_request_headers(),
            params=self.build_refresh_request_query_params(),
            data=self.build_refresh_request_body(),
        )
        try:
            self.last_answer = self.sender.send(request, self.login.name)
        except AdmobError as error:
            refusal = AccessError(f"{self.login.name}: {error}", error.failure_type, Code.LOGIN_FAILED)
            if error.failure_type != TRANSIENT:
                self.login.error = refusal
            raise refusal from None
        self.sender.summary.token_refreshes += 1
        return self.last_answer.value

    def _decode(self, body: bytearray) -> dict[str, Any]:
        """A reply without a usable token is retried, like any other broken one."""
        reply = read_object(body)
        try:
            token = self._extract_access_token(reply)
            self._extract_token_expiry_date(reply)
        except (ValueError, OverflowError, AirbyteTracedException):
            token = None
        if not (token and isinstance(token, str) and token.isascii() and token.isprintable()):
            raise BrokenReplyError(f"the reply has no usable {self.get_access_token_name()}")
        hide(token)
        add_to_secrets(token)
        return reply
