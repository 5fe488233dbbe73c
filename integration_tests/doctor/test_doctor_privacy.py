"""The output of `admob doctor` is safe to post: ids, names, amounts and secrets are planted, and none comes out."""

import random
import re
import string
from datetime import timedelta

import pytest

from admob_sandbox import Account, Sandbox

# One app's name has only words that Google's errors use too.
COMMON_WORDS = "Limited Access"
# Where the text is planted: the request that fails, and its status.
FAILURES = [
    ("ad_units", 403),
    pytest.param("token", 400, marks=pytest.mark.full),
    pytest.param("accounts", 403, marks=pytest.mark.full),
    pytest.param("mediation", 400, marks=pytest.mark.full),
    pytest.param("network", 500, marks=pytest.mark.full),
    pytest.param("network", 200, marks=pytest.mark.full),
    pytest.param("campaign", 404, marks=pytest.mark.full),
]


def made_up(draw, length, alphabet=string.ascii_lowercase):
    return "".join(draw.choices(alphabet, k=length))


def private_words(draw):
    """What Google might say of an account, and that no reply has shown."""
    return [
        made_up(draw, 9).title(),
        made_up(draw, 9).upper(),
        f"{made_up(draw, 8)}@{made_up(draw, 6)}.com",
        f"com.{made_up(draw, 7)}.{made_up(draw, 7)}",
        f"https://console.cloud.google.com/apis?project={made_up(draw, 12, string.digits)}",
        '"Internal Data"',
        f"projects/{made_up(draw, 10)}",
        f"ya29.{made_up(draw, 40, string.ascii_letters)}",
        f"${draw.randrange(1_000, 999_999):,}.{draw.randrange(10, 99)}",
        made_up(draw, 6, "あいうえおかきくけこ"),
    ]


def known_words(sandbox, config):
    """The secrets, and every id and name that the sandbox has."""
    words = [config["client_id"], config["client_id"].partition("-")[0], config["client_secret"]]
    words += [config["refresh_token"], *sandbox.access_tokens, sandbox.accounts[0].publisher_id.removeprefix("pub-")]
    words += [word for app in sandbox.apps() for word in (app.app_id, app.name, app.store_id)]
    return words + [key.rpartition("/")[2] for (key,) in sandbox.totals(by=["AD_UNIT"])]


def amounts(sandbox):
    """Each recent day's revenue, in micros and in the usual ways of writing money."""
    days = sandbox.totals(start=sandbox.today() - timedelta(9)).values()
    return [text for micros in days for text in (str(micros), f"{micros / 1e6:.2f}", f"{micros / 1e6:,.2f}")]


@pytest.mark.parametrize(("kind", "status"), FAILURES)
def test_nothing_planted_comes_out(doctor, kind, status):
    seed = len(kind) + status
    draw = random.Random(seed)
    names = [made_up(draw, 8).title(), f"{made_up(draw, 6)} {made_up(draw, 6)}"]
    is_listed_first = kind not in ("token", "accounts")
    names += [COMMON_WORDS] if is_listed_first else []
    account = Account(f"pub-{made_up(draw, 16, '123456789')}", rows_per_day=20, history_days=12, app_names=names)
    custom = {"name": made_up(draw, 10), "report_type": "network", "metrics": ["CLICKS"]}

    with Sandbox([account], seed=seed) as sandbox:
        config = sandbox.config(custom_reports=[custom], **{made_up(draw, 12): "a setting with a typing error"})
        planted = [*private_words(draw), custom["name"], *known_words(sandbox, config), *amounts(sandbox)]
        draw.shuffle(planted)
        sandbox.behaviour.more_in_lists = dict.fromkeys([names[0], account.publisher_id], names[1])
        warnings = [{"type": names[0], "description": " ".join(planted)}, {"type": sandbox.apps()[0].app_id}]
        sandbox.behaviour.more_in_footer = {"warnings": warnings}
        # The connector cuts a long error short, so only a warning can hold all of the words.
        message = "Access denied for " + draw.choice([" ", ", ", "\n"]).join([*names, *planted[:12]])
        body = {"error": {"code": status, "message": message, "status": names[0]}}
        if kind == "token":
            body = {"error": "invalid_request", "error_description": message}
        sandbox.respond(status, [body] if status == 200 else body, times=None, when=lambda each: each.kind == kind)

        result = doctor(config, options=[] if seed % 2 else ["--json"])

    printed = " ".join(result.printed.split()).lower()
    assert "access denied for [hidden]" in printed
    assert [word for word in [*planted, *sandbox.access_tokens] if word.lower() in printed] == []
    assert not re.search(r"\d{5}|\\u", printed)


def test_a_config_that_cant_be_used_is_not_repeated(doctor, sandbox):
    result = doctor(sandbox.config(publisher_ids=["Moonlit Mahjong 4711"]))
    assert result.exit_code == 1
    assert "publisher_ids" in result.one("config")["quote"]
    assert not re.search("Moonlit|Mahjong|4711", result.printed)


@pytest.mark.full
def test_a_crash_shows_where_it_happened_and_no_private_text(doctor, sandbox, monkeypatch):
    def crash(*_):
        raise KeyError(sandbox.apps()[0].app_id)

    monkeypatch.setattr("admob_pipeline.doctor.replies.ReplyInspector.see_reply", crash)
    result = doctor(sandbox.config())
    assert result.exit_code == 1
    assert "KeyError in test_doctor_privacy.py" in result.one("crash")["text"]
    assert "ca-app" not in result.printed
