"""What the webhook is sent, and what becomes of a post that fails."""

import re
import socket
from datetime import timedelta

import pytest

from admob_pipeline import AdmobError
from admob_pipeline.monitor import Alert, check_health
from admob_pipeline.monitor.posts import post_new_alerts
from admob_pipeline.monitor.webhook import NotPostedError, post_alerts, post_digest, webhook_url
from admob_pipeline.warehouse import Warehouse
from integration_tests.monitoring.support import HOOK_SECRET, webhook_server

SLOW = Alert("slow_sync", "The last sync took 2.4 hours; the limit is 2.")
# No request for these leaves the process: the tests that use them take `requests_mock`.
DISCORD = "https://discord.com/api/webhooks/123/hunter2"
GOOGLE_CHAT = "https://chat.googleapis.com/v1/spaces/AAAA/messages?key=key1&token=hunter2"
TRIGGER = "workflows/abc123/triggers/manual/paths/invoke?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=hunter2"
TEAMS = f"https://default1.a1.environment.api.powerplatform.com/powerautomate/automations/direct/{TRIGGER}"
OLDER_TEAMS = f"https://prod-1.westus.logic.azure.com/{TRIGGER}"
SLACK = "https://hooks.slack.com/services/T000/B000/hunter2"


def discord_text(body):
    assert 0 < len(body["content"]) <= 2000
    return body["content"]


def google_chat_text(body):
    assert list(body) == ["text"], "it refuses any key that it doesn't know"
    return body["text"]


def teams_text(body):
    [attachment] = body["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert "entities" not in attachment["content"]["msteams"], "those are its mentions"
    [block] = attachment["content"]["body"]
    return block["text"]


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("admob_pipeline.monitor.webhook.RETRY_WAIT_SECONDS", 0.01)


@pytest.fixture
def missing(tmp_path):
    return Warehouse.parse(tmp_path / "admob.duckdb")


def test_users_text_cannot_mention_link_or_forge_a_line_in_chat(missing):
    message = "<!channel> <https://a.invalid|R&D> *x*\n- forged"

    with webhook_server() as server:
        post_alerts(server.url, missing, [Alert("consecutive_failures", message)])

    [sent] = server.posts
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
        post_new_alerts(webhook_url(f" '{server.url}'\n"), missing, check_health(missing).alerts)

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
        post_new_alerts(f"http://127.0.0.1:{server.getsockname()[1]}/{HOOK_SECRET}", missing, [SLOW])

    output = capsys.readouterr().out
    assert cause in output
    assert HOOK_SECRET not in output


def test_news_is_posted_once_while_it_stands_and_again_if_it_returns_after_two_weeks(warehouse):
    decline = Alert("slow_decline", "Game has slid.", "slow_decline/pub-1/game", is_urgent=False)

    def posts_after(days, alerts, status=200):
        if warehouse.has_table("admob_raw", "_posted_alerts"):
            warehouse.execute("update admob_raw._posted_alerts set posted_at = posted_at - %s", timedelta(days))
        with webhook_server(status) as server:
            post_new_alerts(server.url, warehouse, alerts)
        return len(server.posts)

    assert posts_after(0, [decline], status=500) == 1
    assert [posts_after(10, [decline]) for _ in range(4)] == [1, 0, 0, 0]
    assert posts_after(10, []) == 0
    assert posts_after(10, [decline]) == 1


@pytest.mark.parametrize(
    ("url", "text_of"),
    [(DISCORD, discord_text), (GOOGLE_CHAT, google_chat_text), (TEAMS, teams_text), (OLDER_TEAMS, teams_text)],
    ids=["Discord", "Google Chat", "Teams", "older Teams"],
)
def test_a_chat_service_gets_all_of_a_long_text_in_its_own_format_with_no_mention_or_picture(
    missing, requests_mock, url, text_of
):
    requests_mock.post(url, status_code=200)
    lines = [f"App {number} earned $1.50." for number in range(300)]
    name = "@everyone <@123> <users/all> <at>Ann</at> [prize](elsewhere)"

    post_digest(webhook_url(url), missing, [name, *lines], {"day": "2027-06-14"})

    shown = "\n".join(text_of(request.json()) for request in requests_mock.request_history)
    assert [line for line in shown.replace("\u200b", "").splitlines() if line] == [name, *lines]
    assert not re.search(r"@everyone|<@|<users|<at>|\]\(", shown)
    assert not any("github" in request.text for request in requests_mock.request_history)


@pytest.mark.parametrize("url", [SLACK, f"{DISCORD}/slack", "https://hooks.invalid/notify/hunter2"])
def test_slack_and_unknown_addresses_get_the_documented_json(missing, requests_mock, url):
    requests_mock.post(url, status_code=200)

    post_alerts(url, missing, [SLOW])

    assert requests_mock.last_request.json() == {
        "text": f"AdMob pipeline alerts for {missing}\n- {SLOW.message}",
        "mrkdwn": False,
        "unfurl_links": False,
        "warehouse": str(missing),
        "alerts": [{"code": "slow_sync", "message": SLOW.message}],
    }


@pytest.mark.parametrize("url", [SLACK, GOOGLE_CHAT, TEAMS], ids=["Slack", "Google Chat", "Teams"])
def test_a_429_is_retried_twice_and_the_url_is_never_shown(missing, requests_mock, caplog, url):
    busy = {"status_code": 429, "headers": {"Retry-After": "0"}}
    requests_mock.post(url, [busy, busy, {"status_code": 200}, busy])

    post_alerts(url, missing, [SLOW])
    assert requests_mock.call_count == 3

    with pytest.raises(NotPostedError) as refusal:
        post_alerts(url, missing, [SLOW])
    assert requests_mock.call_count == 6
    assert "hunter2" not in f"{refusal.value} {caplog.text}"
