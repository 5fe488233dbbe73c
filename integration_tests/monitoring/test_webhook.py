"""What the webhook is sent, and what becomes of a post that fails."""

import socket
from datetime import timedelta
from unittest.mock import Mock

import pytest

from admob_pipeline import AdmobError
from admob_pipeline.monitor import Alert
from admob_pipeline.monitor.webhook import alerts_payload, post_alerts, webhook_url
from admob_pipeline.warehouse import Warehouse
from integration_tests.monitoring.support import HOOK_SECRET, webhook_server


@pytest.fixture
def missing(tmp_path):
    return Warehouse.parse(tmp_path / "admob.duckdb")


def test_users_text_cannot_mention_link_or_forge_a_line_in_chat(missing):
    message = "<!channel> <https://a.invalid|R&D> *x*\n- forged"

    sent = alerts_payload([Alert("consecutive_failures", message)], missing)

    assert sent["text"].splitlines()[1:] == ["- &lt;!channel&gt; &lt;https://a.invalid|R&amp;D&gt; *x*", "  - forged"]
    assert sent["mrkdwn"] is False
    assert sent["alerts"] == [{"code": "consecutive_failures", "message": message}]


@pytest.mark.parametrize(
    "url",
    [
        "hooks.invalid/hunter2",
        "http://hooks.invalid/hunter2",
        "https://",
        "https://[hunter2",
        "https://u:€hunter2@hooks.invalid/",
        "http://127.0.0.1@hooks.invalid/hunter2",
    ],
)
def test_a_url_that_is_malformed_or_would_travel_in_clear_is_refused_unseen(url):
    with pytest.raises(AdmobError, match="must be an https") as raised:
        webhook_url(url)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("status", [302, 404])
def test_a_refused_post_is_a_warning(missing, status, capsys):
    with webhook_server(status) as server:
        post_alerts(webhook_url(f" {server.url}\n"), missing)

    assert capsys.readouterr().out.splitlines() == [
        f"Warning: alerts were not posted (warehouse_unavailable). The webhook answered with HTTP {status}."
    ]


@pytest.mark.parametrize(("listens", "cause"), [(True, "didn't answer within 0.2 seconds"), (False, "be reached")])
def test_a_silent_or_absent_webhook_fails_no_sync_and_shows_no_url(missing, listens, cause, capsys, monkeypatch):
    monkeypatch.setattr("admob_pipeline.monitor.webhook.TIMEOUT_SECONDS", 0.2)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        post_alerts(f"http://127.0.0.1:{server.getsockname()[1]}/{HOOK_SECRET}", missing)

    output = capsys.readouterr().out
    assert cause in output
    assert HOOK_SECRET not in output


def test_news_is_posted_once_while_it_stands_and_again_if_it_returns_after_two_weeks(warehouse, monkeypatch):
    decline = Alert("slow_decline", "Game has slid.", "slow_decline/pub-1/game", is_urgent=False)

    def posts_after(days, alerts, status=200):
        if warehouse.has_table("admob_raw", "_posted_alerts"):
            warehouse.execute("update admob_raw._posted_alerts set posted_at = posted_at - %s", timedelta(days))
        monkeypatch.setattr("admob_pipeline.monitor.webhook.check_health", lambda _: Mock(alerts=alerts))
        with webhook_server(status) as server:
            post_alerts(server.url, warehouse)
        return len(server.posts)

    assert posts_after(0, [decline], status=500) == 1
    assert [posts_after(10, [decline]) for _ in range(4)] == [1, 0, 0, 0]
    assert posts_after(10, []) == 0
    assert posts_after(10, [decline]) == 1
