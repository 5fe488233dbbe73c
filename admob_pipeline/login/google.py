"""Asks Google what a login can read."""

from functools import partial
from typing import Any

import msgspec
import requests
from google.auth import exceptions
from google.auth.transport.requests import Request
from google.oauth2.credentials import Credentials

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.login.saved import Login

TIMEOUT_SECONDS = 30


class DeadLoginError(AdmobError):
    """The refresh token was revoked or has expired, and will never work again."""


class Account(msgspec.Struct, frozen=True, rename="camel"):
    publisher_id: str
    currency_code: str = "unknown currency"
    reporting_time_zone: str = "unknown time zone"


def list_accounts(api_url: str, access_token: str) -> list[Account]:
    """AdMob lists only the account that the user last signed in to, so there is no second page."""
    headers = {"Authorization": f"Bearer {access_token}"}
    try:
        reply = requests.get(f"{api_url}/v1/accounts", headers=headers, timeout=TIMEOUT_SECONDS, allow_redirects=False)
    except requests.RequestException as failure:
        raise unreachable(api_url, failure) from None
    status, body = reply.status_code, _body(reply)
    if status == 401:  # With a token this fresh, that is how AdMob says that it doesn't know the user.
        return []
    if status == 200 and "error" not in body:
        try:
            return msgspec.convert(body.get("account", []), list[Account])
        except msgspec.ValidationError:
            raise AdmobError(f"{api_url} didn't answer with a list of AdMob accounts.") from None
    error = body.get("error")
    if "SERVICE_DISABLED" in str(error):
        raise AdmobError(
            "The AdMob API isn't enabled in the client's Google Cloud project. Enable it at "
            "https://console.cloud.google.com/apis/library/admob.googleapis.com, then run the login again."
        )
    message = error.get("message") if isinstance(error, dict) else error
    raise AdmobError(f"AdMob didn't list the account (HTTP {status}): {message!r}.")


def refresh(token_url: str, login: Login) -> str:
    """An access token for a saved login."""
    credentials = Credentials(None, token_uri=token_url, **login)
    replies: list[requests.Response] = []
    with requests.Session() as session:
        session.hooks["response"].append(lambda reply, **_: replies.append(reply))
        try:
            # A redirect would carry the secret on to another server.
            credentials.refresh(partial(Request(session), timeout=TIMEOUT_SECONDS, allow_redirects=False))
        except exceptions.TransportError as error:
            raise unreachable(token_url, error) from None
        # google-auth raises the last three when the reply isn't JSON.
        except (exceptions.RefreshError, TypeError, ValueError, AttributeError):
            code = _body(replies[-1]).get("error") if replies else "no client"
            if code == "invalid_grant":
                raise DeadLoginError("It was revoked or has expired.") from None
            raise AdmobError(f"Google didn't accept it: {code!r}.") from None
    return str(credentials.token)


def unreachable(url: str, error: Exception) -> AdmobError:
    return AdmobError(f"Can't reach {url} ({type(error).__name__}). Check the network and HTTPS_PROXY.")


def _body(reply: requests.Response) -> dict[str, Any]:
    try:
        return msgspec.json.decode(reply.content, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise AdmobError(f"{reply.url} answered HTTP {reply.status_code} with something other than JSON.") from None
