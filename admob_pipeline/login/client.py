"""The OAuth client file from Google Cloud, and the servers that a login may talk to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.files import expand_home
from admob_pipeline.login.saved import text_of
from source_admob.config import is_loopback, read_json

GOOGLE_CONSENT = "https://accounts.google.com/"
GOOGLE_TOKEN_URL = "https://oauth2.googleapis.com/token"
LOCAL_REDIRECT = re.compile(r"http://(localhost|127\.0\.0\.1):(?P<port>[1-9]\d*)(/.*)?")
HIGHEST_PORT = 65535
MAKE_A_CLIENT = (
    "At https://console.cloud.google.com/apis/credentials, create an OAuth client ID of the type Desktop app, "
    "and download its JSON."
)


@dataclass(frozen=True)
class Client:
    client_id: str
    client_secret: str = field(repr=False)
    auth_uri: str
    token_uri: str
    redirect_uri: str
    """A web client's registered address. A desktop client has none, and may use any port on this machine."""


def read_client(path: Path) -> Client:
    content = read_json(expand_home(path), "OAuth client")
    settings = _client_settings(content, path)
    auth_uri, token_uri = _servers(settings, path)
    return Client(
        client_id=text_of(settings, "client_id"),
        client_secret=text_of(settings, "client_secret"),
        auth_uri=auth_uri,
        token_uri=token_uri,
        redirect_uri=_local_redirect(settings, path) if "web" in content else "",
    )


def _client_settings(content: Any, path: Path) -> dict[str, Any]:
    match content:
        case {"installed": dict(settings)} | {"web": dict(settings)} if text_of(settings, "client_id"):
            if not text_of(settings, "client_secret"):
                raise AdmobError(f"{path} has no client_secret. {MAKE_A_CLIENT}")
            return settings
        case {"type": "service_account"}:
            raise AdmobError(f"{path} is a service-account key, and AdMob needs a person's login. {MAKE_A_CLIENT}")
        case _:
            raise AdmobError(f"{path} is not an OAuth client file. {MAKE_A_CLIENT}")


def _servers(settings: Mapping[str, Any], path: Path) -> tuple[str, str]:
    """The addresses for consent and for tokens."""
    auth_uri, token_uri = text_of(settings, "auth_uri"), text_of(settings, "token_uri")
    # Older files name Google's token endpoint by its former address.
    if auth_uri.startswith(GOOGLE_CONSENT) and token_uri.startswith((GOOGLE_CONSENT, GOOGLE_TOKEN_URL)):
        return auth_uri, GOOGLE_TOKEN_URL
    if is_loopback(auth_uri) and is_loopback(token_uri):
        return auth_uri, token_uri
    raise AdmobError(
        f"auth_uri and token_uri in {path} must both be Google's, or both on this machine. Download the file again."
    )


def _local_redirect(settings: Mapping[str, Any], path: Path) -> str:
    """The first of a web client's registered addresses that is on this machine."""
    registered = settings.get("redirect_uris")
    if isinstance(registered, list):
        for uri in map(str, registered):
            match = LOCAL_REDIRECT.fullmatch(uri)
            if match and int(match["port"]) <= HIGHEST_PORT:
                return uri
    raise AdmobError(
        f"{path} is a web client that can't send the browser back to this machine. Add a redirect URI such as "
        f"http://localhost:8080/ to it and download it again, or use a desktop client. {MAKE_A_CLIENT}"
    )


def with_endpoints(config: Mapping[str, Any], client: Client, *, has_logins: bool) -> dict[str, Any]:
    """The config, pointed at the client's servers. Logins from two servers can't share one."""
    configured = text_of(config, "token_url").rstrip("/") or (GOOGLE_TOKEN_URL if has_logins else client.token_uri)
    if configured != client.token_uri:
        raise AdmobError("The config and the client file are for different servers, such as Google and the sandbox.")
    if configured == GOOGLE_TOKEN_URL:
        return dict(config)
    api_url = text_of(config, "api_url") or urljoin(configured, "/").rstrip("/")
    return {**config, "token_url": configured, "api_url": api_url}
