"""Posts alerts and digests to a webhook, in the format of Slack's incoming webhooks."""

import html
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import msgspec
import requests

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.terminal import printable, say
from admob_pipeline.monitor import Alert, check_health
from admob_pipeline.monitor.posts import posted_keys, remember_posted
from admob_pipeline.warehouse import Warehouse
from source_admob.config import is_loopback

TIMEOUT_SECONDS = 10.0
MAX_ALERT_CHARACTERS = 2_000


class NotPostedError(AdmobError):
    """The webhook didn't take a post."""


def webhook_url(text: str | None) -> str:
    """Whoever has the URL can post, so no message shows any part of it."""
    if not text:
        raise AdmobError("There is no webhook to post to. Set ADMOB_WEBHOOK_URL, or give --webhook.")
    with suppress(requests.RequestException, ValueError):
        url = str(requests.Request("POST", text.strip()).prepare().url)
        if url.startswith("https://") or is_loopback(requests.utils.urldefragauth(url)):
            return url
    raise AdmobError("The webhook must be an https:// URL, or an http:// URL on this machine.")


def post_alerts(url: str, warehouse: Warehouse) -> None:
    """Posts the alerts of `admob status`, less the news that was posted before. A failed post is a warning."""
    alerts = check_health(warehouse).alerts
    posted = posted_keys(warehouse)
    standing = {alert.key for alert in alerts if alert.key}
    if new := [alert for alert in alerts if alert.key not in posted]:
        codes = ", ".join(dict.fromkeys(alert.code for alert in new))
        try:
            _post(url, alerts_payload(new, warehouse))
        except NotPostedError as error:
            say(f"Warning: alerts were not posted ({codes}). {error}")
        else:
            say(f"Posted alerts to the webhook: {codes}.")
            posted |= standing
    remember_posted(warehouse, standing & posted)


def post_digest(url: str, warehouse: Warehouse, lines: Iterable[str], as_json: Mapping[str, Any]) -> None:
    """Raises `NotPostedError` unless the webhook took it."""
    _post(url, _payload(lines, warehouse) | {"digest": as_json})


def alerts_payload(alerts: list[Alert], warehouse: Warehouse) -> dict[str, Any]:
    lines = [f"AdMob pipeline alerts for {warehouse}"]
    for alert in alerts:
        first, *rest = alert.message[:MAX_ALERT_CHARACTERS].split("\n")
        # An alert's further lines are indented, so that none can pass for another alert.
        lines += [f"- {first}", *(f"  {line}" for line in rest)]
    return _payload(lines, warehouse) | {"alerts": msgspec.to_builtins(alerts)}


def _payload(lines: Iterable[str], warehouse: Warehouse) -> dict[str, Any]:
    """`text` is for chat, with Slack's markup and mentions switched off."""
    return {
        "text": html.escape("\n".join(map(printable, lines)), quote=False),
        "mrkdwn": False,
        "unfurl_links": False,
        "warehouse": str(warehouse),
    }


def _post(url: str, body: dict[str, Any]) -> None:
    try:
        # A redirected POST would arrive as a GET with no body, and still be answered with 200.
        with requests.post(url, json=body, timeout=TIMEOUT_SECONDS, allow_redirects=False, stream=True) as reply:
            status = reply.status_code
    except requests.Timeout:
        raise NotPostedError(f"The webhook didn't answer within {TIMEOUT_SECONDS:g} seconds.") from None
    except (OSError, ValueError) as error:  # Their messages quote the URL.
        raise NotPostedError(f"The webhook couldn't be reached ({type(error).__name__}).") from None
    if not 200 <= status < 300:
        raise NotPostedError(f"The webhook answered with HTTP {status}.")
