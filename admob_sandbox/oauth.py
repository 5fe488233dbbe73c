"""Google's OAuth server: clients, logins, access tokens and the consent screen."""

import base64
import hashlib
import secrets
import threading
import time
from dataclasses import dataclass
from html import escape
from urllib.parse import urlencode, urlsplit

from admob_sandbox.account import digits
from admob_sandbox.messages import Reply, Request, json_reply

READONLY_SCOPE = "https://www.googleapis.com/auth/admob.readonly"
REPORT_SCOPE = "https://www.googleapis.com/auth/admob.report"
TOKEN_SECONDS = 3599


@dataclass
class Login:
    refresh_token: str
    client_id: str
    publisher_id: str | None
    also_reads: tuple[str, ...] = ()
    scope: str = READONLY_SCOPE
    api_enabled: bool = True
    has_role: bool = True
    has_quota_project: bool = True
    is_revoked: bool = False
    needs_sign_in: bool = False


class OAuthError(Exception):
    def __init__(self, status: int, error: str, description: str, **more: str) -> None:
        super().__init__(description)
        self.status = status
        self.body = {"error": error, "error_description": description, **more}


class OAuth:
    """Clients and refresh tokens are the same in every process, so that a saved config outlives a restart."""

    def __init__(self, refresh_token_expires_in: int | None) -> None:
        self._lifetime = {"refresh_token_expires_in": refresh_token_expires_in} if refresh_token_expires_in else {}
        self.clients: dict[str, str] = {}
        self.logins: dict[str, Login] = {}
        self.issued: dict[str, Login] = {}
        self.browser_account: str | None = None
        self.consents = True
        self._expiries: dict[str, float] = {}
        self._codes: dict[str, tuple[dict[str, str], str | None]] = {}
        self._lock = threading.Lock()

    def add_client(self) -> dict[str, str]:
        with self._lock:
            client_id = f"{digits(12, 'client', len(self.clients))}-sandbox.apps.googleusercontent.com"
            self.clients[client_id] = f"sandbox-client-secret-{digits(24, client_id)}"
        return {"client_id": client_id, "client_secret": self.clients[client_id]}

    def add_login(self, client_id: str, publisher_id: str | None, scope: str) -> Login:
        with self._lock:
            token = f"1//sandbox-refresh-token-{digits(32, 'login', len(self.logins))}"
            self.logins[token] = Login(token, client_id, publisher_id, scope=scope)
        return self.logins[token]

    def expire(self, access_token: str) -> None:
        self._expiries.pop(access_token, None)

    def live_login(self, access_token: str) -> Login | None:
        is_live = time.monotonic() < self._expiries.get(access_token, 0) and not self.issued[access_token].is_revoked
        return self.issued[access_token] if is_live else None

    def token(self, request: Request) -> Reply:
        form = request.body or {}
        try:
            client_id = self._client(request, form)
            if form.get("grant_type") == "refresh_token":
                return json_reply(request, self._refresh(client_id, form))
            if form.get("grant_type") == "authorization_code":
                return json_reply(request, self._exchange(client_id, form))
            raise OAuthError(400, "unsupported_grant_type", f"Invalid grant_type: {form.get('grant_type', '')}")
        except OAuthError as error:
            return json_reply(request, error.body, error.status)

    def consent(self, request: Request) -> Reply:
        """The user decides at once, so the browser is sent straight back."""
        query = request.query
        try:
            self._check_consent(query)
        except OAuthError as error:
            text = f"<!DOCTYPE html><title>Access blocked</title>{error.body['error']}: {escape(str(error))}"
            return Reply(error.status, [text.encode()], {"Content-Type": "text/html; charset=UTF-8"})
        answer = {"error": "access_denied"}
        if self.consents:
            answer = {"code": f"4/sandbox-code-{secrets.token_urlsafe(24)}", "scope": query["scope"]}
            self._codes[answer["code"]] = (query, self.browser_account)
        if "state" in query:
            answer["state"] = query["state"]
        target = urlsplit(query["redirect_uri"])
        location = target._replace(query="&".join(filter(None, [target.query, urlencode(answer)])))
        return Reply(302, [], {"Location": location.geturl()})

    def _check_consent(self, query: dict[str, str]) -> None:
        if query.get("client_id") not in self.clients:
            raise OAuthError(401, "invalid_client", "The OAuth client was not found.")
        if not _is_loopback(query.get("redirect_uri", "")):
            raise OAuthError(400, "redirect_uri_mismatch", "A desktop client redirects to a loopback address.")
        if query.get("response_type") != "code":
            raise OAuthError(400, "invalid_request", "response_type must be code.")
        scopes = set(query.get("scope", "").split())
        if not scopes or not scopes <= {READONLY_SCOPE, REPORT_SCOPE}:
            raise OAuthError(400, "invalid_scope", "Some requested scopes were invalid.")
        if not query.get("code_challenge") or query.get("code_challenge_method") != "S256":
            raise OAuthError(400, "invalid_request", "A PKCE code_challenge made with S256 is required.")

    def _client(self, request: Request, form: dict[str, str]) -> str:
        client_id, secret = form.get("client_id", ""), form.get("client_secret")
        for known in list(self.clients.items()):
            if request.headers.get("authorization") == f"Basic {base64.b64encode(':'.join(known).encode()).decode()}":
                client_id, secret = known
        if client_id not in self.clients:
            raise OAuthError(401, "invalid_client", "The OAuth client was not found.")
        if secret != self.clients[client_id]:
            raise OAuthError(401, "invalid_client", "Unauthorized")
        return client_id

    def _refresh(self, client_id: str, form: dict[str, str]) -> dict[str, object]:
        login = self.logins.get(form.get("refresh_token", ""))
        if login is None:
            raise OAuthError(400, "invalid_grant", "Bad Request")
        if login.is_revoked:
            raise OAuthError(400, "invalid_grant", "Token has been expired or revoked.")
        if login.needs_sign_in:
            raise OAuthError(400, "invalid_grant", "reauth related error (invalid_rapt)", error_subtype="invalid_rapt")
        if login.client_id != client_id:
            raise OAuthError(401, "unauthorized_client", "Unauthorized")
        if "scope" in form or "scopes" in form:
            raise OAuthError(400, "invalid_scope", "Bad Request")
        return self._grant(login)

    def _exchange(self, client_id: str, form: dict[str, str]) -> dict[str, object]:
        query, publisher_id = self._codes.pop(form.get("code", ""), ({}, None))
        if query.get("client_id") != client_id:
            raise OAuthError(400, "invalid_grant", "Malformed auth code.")
        if form.get("redirect_uri") != query["redirect_uri"]:
            raise OAuthError(400, "redirect_uri_mismatch", "Bad Request")
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        if base64.urlsafe_b64encode(digest).decode().rstrip("=") != query["code_challenge"]:
            raise OAuthError(400, "invalid_grant", "Invalid code verifier.")
        login = self.add_login(client_id, publisher_id, query["scope"])
        offline = {"refresh_token": login.refresh_token} if query.get("access_type") == "offline" else {}
        return self._grant(login) | offline

    def _grant(self, login: Login) -> dict[str, object]:
        token = f"ya29.sandbox-access-token-{secrets.token_hex(24)}"
        self.issued[token] = login
        self._expiries[token] = time.monotonic() + TOKEN_SECONDS
        grant = {"access_token": token, "expires_in": TOKEN_SECONDS, "scope": login.scope, "token_type": "Bearer"}
        return {**grant, **self._lifetime}


def _is_loopback(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return url.isascii() and parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")
