"""Asks the user's consent in a browser, and trades the answer for tokens."""

import os
import secrets
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import requests
from google_auth_oauthlib.flow import Flow
from oauthlib.oauth2 import MissingTokenError, OAuth2Error
from urllib3.util import parse_url

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.login.client import Client
from admob_pipeline.login.google import TIMEOUT_SECONDS, unreachable
from admob_pipeline.login.redirect import Redirect
from source_admob.config import is_loopback

SCOPE = "https://www.googleapis.com/auth/admob.readonly"


def ask_consent(client: Client, *, open_browser: bool, say: Callable[..., None]) -> dict[str, Any]:
    """Google's reply, with an `access_token` and a `refresh_token`."""
    flow = Flow.from_client_config({"installed": asdict(client)}, [SCOPE], autogenerate_code_verifier=True)
    # These are oauthlib's only switches. The scope is checked below, with a better message.
    os.environ["OAUTHLIB_RELAX_TOKEN_SCOPE"] = "1"
    if is_loopback(client.token_uri):
        os.environ["OAUTHLIB_INSECURE_TRANSPORT"] = "1"

    state = secrets.token_urlsafe()
    with Redirect(parse_url(client.redirect_uri).port or 0, state) as redirect:
        flow.redirect_uri = client.redirect_uri or f"http://127.0.0.1:{redirect.server_port}/"
        # Google gives a refresh token only when it shows the consent screen, which it skips for a returning user.
        url, _ = flow.authorization_url(state=state, access_type="offline", prompt="select_account consent")
        say("Open this address in a browser, and sign in as a user of the AdMob account:", "", url, "")
        say("A browser on another machine ends on a page that can't load. Paste that page's address here.")
        answer = redirect.wait(url if open_browser else None, say)

    if answer.get("error") == "access_denied":
        raise AdmobError(
            "Consent was refused. Run the login again and allow access. "
            "While the OAuth app is in Testing, only its listed test users can."
        )
    if "error" in answer:
        raise AdmobError(f"Google ended the login with the error {answer['error']!r}.")
    return _exchange(flow, answer["code"], client)


def _exchange(flow: Flow, code: str, client: Client) -> dict[str, Any]:
    flow.oauth2session.max_redirects = 0  # A redirect would carry the secret on to another server.
    try:
        token = flow.fetch_token(code=code, include_client_id=True, timeout=TIMEOUT_SECONDS)
    except requests.RequestException as error:
        raise unreachable(client.token_uri, error) from None
    except (MissingTokenError, ValueError, TypeError):
        raise AdmobError(f"{client.token_uri} answered without a token. Run the login again.") from None
    except OAuth2Error as error:
        advice = (
            "The client or its secret is no longer valid: download the client file again."
            if error.error == "invalid_client"
            else "Run the login again; its code works once, for a few minutes."
        )
        raise AdmobError(f"Google refused the login ({error.error!r}). {advice}") from None
    if SCOPE not in token.get("scope", [SCOPE]):
        raise AdmobError("Access to AdMob wasn't granted. Run the login again, and tick its box.")
    if not token.get("refresh_token"):
        raise AdmobError(
            "Google gave no refresh token, so syncs couldn't run unattended. "
            "Remove the app's access at https://myaccount.google.com/permissions, then run the login again."
        )
    return token
