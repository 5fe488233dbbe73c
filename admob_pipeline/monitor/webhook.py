"""Sends alerts and digests to a webhook: through Apprise if it knows the service, and otherwise as Slack takes them."""

import html
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec
import requests

from admob_pipeline.answers.alerts import Alert
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.terminal import printable
from admob_pipeline.warehouse import Warehouse
from source_admob.config import is_loopback, unquoted

if TYPE_CHECKING:
    from apprise import NotifyBase

TIMEOUT_SECONDS = 10.0
RETRIES = 2
RETRY_WAIT_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 30.0
MAX_ALERT_CHARACTERS = 2_000
# Mentions and links need these: @everyone, <@123>, <users/all>, <at>Ann</at>, [text](address).
MARKUP = re.compile(r"[@<\]]")
ZERO_WIDTH_SPACE = "\u200b"


class NotPostedError(AdmobError):
    """The webhook didn't take a post."""


def webhook_url(text: str | None) -> str:
    """Whoever has the URL can post, so no message shows any part of it."""
    if not text:
        raise AdmobError("There is no webhook to post to. Set ADMOB_WEBHOOK_URL, or give --webhook.")
    with suppress(requests.RequestException, ValueError):
        url = str(requests.Request("POST", unquoted(text)).prepare().url)
        if url.startswith("https://") or is_loopback(requests.utils.urldefragauth(url)):
            return url
    raise AdmobError("The webhook must be an https:// URL, or an http:// URL on this machine.")


def post_alerts(url: str, warehouse: Warehouse, alerts: list[Alert]) -> None:
    lines = [f"AdMob pipeline alerts for {warehouse}"]
    for alert in alerts:
        first, *rest = alert.message[:MAX_ALERT_CHARACTERS].split("\n")
        # An alert's further lines are indented, so that none can pass for another alert.
        lines += [f"- {first}", *(f"  {line}" for line in rest)]
    _post(url, lines, {"warehouse": str(warehouse), "alerts": msgspec.to_builtins(alerts)})


def post_digest(url: str, warehouse: Warehouse, lines: Iterable[str], as_json: Mapping[str, Any]) -> None:
    _post(url, lines, {"warehouse": str(warehouse), "digest": as_json})


def _post(url: str, lines: Iterable[str], fields: Mapping[str, Any]) -> None:
    """Raises `NotPostedError` unless the webhook took it. A chat service has no place for `fields`."""
    text = "\n".join(map(printable, lines))
    if (service := _known_service(url)) is not None:
        _post_with_apprise(service, text)
    else:
        _post_json(url, {"text": html.escape(text, quote=False), "mrkdwn": False, "unfurl_links": False, **fields})


def _known_service(url: str) -> "NotifyBase | None":
    """Apprise's sender for the URL. Slack is left out, since the JSON is made for it."""
    if not url.startswith("https://"):
        return None
    from apprise import Apprise, AppriseAsset  # It is slow to import, and most syncs post nothing.

    settings = AppriseAsset(
        image_url_mask="",  # Or each message would load pictures from Apprise's site.
        image_url_logo="",
        http_redirects=False,
        default_service_retry=RETRIES,
        default_service_wait=RETRY_WAIT_SECONDS,
    )
    # Apprise has a name of its own for the parameter that picks a thread in Discord.
    service = Apprise.instantiate(url.replace("?thread_id=", "?thread="), settings)
    return None if service is None or service.service_name == "Slack" else service


def _post_with_apprise(service: "NotifyBase", text: str) -> None:
    from apprise import Apprise, OverflowMode

    service.overflow_mode = OverflowMode.SPLIT
    # Apprise has no switch for mentions. An invisible space after each of their marks turns them off everywhere.
    text = MARKUP.sub(lambda mark: mark[0] + ZERO_WIDTH_SPACE, text)
    if not Apprise(service).notify(text):
        raise NotPostedError(f"{service.service_name} refused the post, or couldn't be reached.")


def _post_json(url: str, body: dict[str, Any]) -> None:
    reply = _send(url, body)
    for _ in range(RETRIES):
        if reply.status_code != requests.codes.too_many_requests:
            break
        asked = reply.headers.get("Retry-After", "")
        time.sleep(min(float(asked), LONGEST_WAIT_SECONDS) if asked.isdecimal() else RETRY_WAIT_SECONDS)
        reply = _send(url, body)
    if not 200 <= reply.status_code < 300:
        raise NotPostedError(f"The webhook answered with HTTP {reply.status_code}.")


def _send(url: str, body: dict[str, Any]) -> requests.Response:
    """Gives the reply's status and headers. Its body isn't read."""
    try:
        # A redirected POST would arrive as a GET with no body, and still be answered with 200.
        with requests.post(url, json=body, timeout=TIMEOUT_SECONDS, allow_redirects=False, stream=True) as reply:
            return reply
    except requests.Timeout:
        raise NotPostedError(f"The webhook didn't answer within {TIMEOUT_SECONDS:g} seconds.") from None
    except (OSError, ValueError) as error:  # Their messages quote the URL.
        raise NotPostedError(f"The webhook couldn't be reached ({type(error).__name__}).") from None
