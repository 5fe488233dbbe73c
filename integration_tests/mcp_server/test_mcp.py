"""The installed `admob mcp`, started and called by the SDK's own client."""

import json
import os
import threading
from contextlib import contextmanager
from dataclasses import dataclass

import jsonschema
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from admob_sandbox import Account
from integration_tests.pipeline.running import User, admob, ago, still_sandbox
from integration_tests.services import command

TOOLS = ["report", "explain", "digest", "waterfall", "status", "accounts"]
STUDIOS = [
    Account("pub-1000000000000001", rows_per_day=60, history_days=36, apps=2),
    Account("pub-2000000000000002", "Asia/Tokyo", "JPY", rows_per_day=20, history_days=36, apps=1),
]


@dataclass
class Assistant:
    portal: object
    client: Client

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def call(self, name, arguments=None):
        """The client checks each result against the tool's output schema."""
        result = self.portal.call(self.client.call_tool, name, arguments or {})
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, name, arguments=None):
        result = self.portal.call(self.client.call_tool, name, arguments or {})
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(user, *options, env=None):
    environment = os.environ | user.places | (env or {})
    server = StdioServerParameters(command=command("admob"), args=["mcp", *options], env=environment, cwd=user.folder)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Assistant(portal, client)


@pytest.fixture(scope="module")
def sandbox():
    with still_sandbox(*STUDIOS) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def user(sandbox, tmp_path_factory):
    user = User(tmp_path_factory.mktemp("user"))
    user.save(sandbox.config(request_timeout_seconds=600))
    user.sync()
    return user


@pytest.fixture(scope="module")
def assistant(user):
    with connected(user, "--config", "config.json") as assistant:
        yield assistant


def as_options(arguments):
    options = [f"--{name}={value}" for name, value in arguments.items() if name != "day"]
    return [arguments["day"], *options] if "day" in arguments else options


def command_json(user, name, *options):
    return json.loads(admob(name, *options, "--json", "--destination", user.address).stdout)


def test_every_tool_is_read_only_and_has_schemas_and_a_description_without_names_from_admob(assistant, sandbox):
    tools = assistant.tools()

    assert [tool.name for tool in tools] == TOOLS
    for tool in tools:
        assert tool.annotations.read_only_hint
        assert " add " in " ".join(tool.description.split()).replace("adds", "add")
        assert not any(app.name in tool.model_dump_json() for app in sandbox.apps())
        for schema in (tool.input_schema, tool.output_schema):
            jsonschema.Draft202012Validator.check_schema(schema)
            assert schema["type"] == "object"


def test_each_argument_is_named_as_its_commands_option(assistant):
    for tool in assistant.tools()[:-1]:
        options = admob(tool.name, "--help").stdout.split()
        for name in tool.input_schema["properties"]:
            assert ("[DAY]" if name == "day" else f"--{name.replace('_', '-')}") in options


def test_each_tool_of_the_warehouse_answers_as_its_command_does(assistant, user, sandbox):
    incident, app = sandbox.incident_days()[0], sandbox.apps()[0].app_id
    period = {"from": str(ago(sandbox, 14)), "to": str(ago(sandbox, 8))}
    questions = [
        ("explain", {}),
        ("explain", {"day": str(incident), "app": app}),
        ("explain", period | {"against": f"{ago(sandbox, 28)}..{ago(sandbox, 22)}"}),
        ("digest", {}),
        ("digest", {"day": str(incident)}),
        ("waterfall", {}),
        ("waterfall", {"account": STUDIOS[1].publisher_id}),
    ]
    answers = []
    for name, arguments in questions:
        result = assistant.call(name, arguments)
        assert (result["answer"], result["cut"]) == (command_json(user, name, *as_options(arguments)), [])
        answers.append(json.dumps(result["answer"]))
    assert len(set(answers)) == len(questions)

    status = assistant.call("status")["answer"]
    assert status == command_json(user, "status") | {"checked_at": status["checked_at"]}


def test_accounts_and_apps_are_listed_with_when_they_were_read(assistant, user, sandbox):
    result = assistant.call("accounts")

    accounts, apps = result["answer"]["accounts"], result["answer"]["apps"]
    assert [(each["publisher_id"], each["currency_code"]) for each in accounts] == [
        ("pub-1000000000000001", "USD"),
        ("pub-2000000000000002", "JPY"),
    ]
    assert {app["app_id"] for app in apps} == {
        app.app_id for each in STUDIOS for app in sandbox.apps(each.publisher_id)
    }
    [run] = user.status()["runs"]
    freshness = result["freshness"]
    times = [run["started_at"], freshness["oldest_read_at"], freshness["newest_read_at"], run["finished_at"]]
    assert [time[:19] for time in times] == sorted(time[:19] for time in times)


def test_with_only_a_login_in_the_environment_it_reports_as_the_command_does_and_writes_nothing(
    user, sandbox, tmp_path
):
    newcomer = User(tmp_path)
    login = {f"ADMOB_{key.upper()}": value for key, value in sandbox.config(additional_credentials="").items()}
    first, last = ago(sandbox, 9), ago(sandbox, 3)
    arguments = {"by": "app,country", "from": str(first), "to": str(last), "sort": "ecpm"}

    with connected(newcomer, env=login) as assistant:
        answer = assistant.call("report", arguments | {"filter": {"platform": ["Android", "iOS"]}})["answer"]
        assert "There is no database" in assistant.error("digest")

    assert sorted(tmp_path.rglob("*")) == [newcomer.home, newcomer.temporary]
    newcomer.run("report", *as_options(arguments), "--filter=platform=Android,iOS", "--output=rows.json", env=login)
    assert answer["rows"] == json.loads((tmp_path / "rows.json").read_bytes())
    assert answer["totals"][0]["estimated_earnings_micros"] == sum(sandbox.totals(start=first, end=last).values())


def test_a_long_answer_is_cut_and_says_so_and_keeps_its_true_totals(assistant, sandbox):
    first, last = ago(sandbox, 30), ago(sandbox, 3)
    arguments = {"by": ["date", "app", "country"], "from": str(first), "to": str(last)}

    result = assistant.call("report", arguments | {"filter": {"account": STUDIOS[0].publisher_id}})

    expected = sandbox.totals(by=("DATE", "APP", "COUNTRY"), start=first, end=last)
    [cut], answer = result["cut"], result["answer"]
    assert (cut["path"], cut["shown"], cut["total"]) == ("rows", len(answer["rows"]), len(expected))
    assert "was cut" in cut["text"]
    assert 45_000 < len(json.dumps(answer, separators=(",", ":"), ensure_ascii=False)) <= 50_000
    assert answer["totals"][0]["estimated_earnings_micros"] == sum(expected.values())


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("explain", {"app": "No such game"}), ("digest", {"day": "soon"}), ("report", {"by": "colour"})],
)
def test_an_error_is_the_commands_own_message(assistant, user, name, arguments):
    printed = user.run(name, *as_options(arguments), exit_code=1)
    assert f"Error: {assistant.error(name, arguments)}\n" == printed


def test_a_call_that_fits_no_schema_is_refused_by_name(assistant):
    assert "unknown field `sql`" in assistant.error("report", {"sql": "select 1"})
    assert "$.last" in assistant.error("explain", {"last": "many"})
    assert "The tools are: report," in assistant.error("_freshness_of_marts")


def test_a_secret_that_admob_repeats_in_an_error_is_masked(assistant, sandbox):
    token = sandbox.config()["refresh_token"]
    is_over = threading.Event()
    error = {"error": {"code": 400, "status": "INVALID_ARGUMENT", "message": f"Not with {token}."}}
    sandbox.respond(400, error, times=None, when=lambda request: request.kind == "mediation" and not is_over.is_set())
    try:
        assert "Not with ****" in assistant.error("report", {"last": 2})
    finally:
        is_over.set()


def test_a_call_during_a_sync_gets_a_clear_answer_and_a_sync_succeeds_while_the_server_is_idle(
    assistant, user, sandbox
):
    before = assistant.call("accounts")["freshness"]["newest_read_at"]
    waiting, released = threading.Event(), threading.Event()

    def hold_reports(request):
        waiting.set()
        released.wait(timeout=300)
        return 0

    sandbox.latency = hold_reports
    with user.start("sync", "--config", "config.json") as sync:
        try:
            assert waiting.wait(timeout=300)
            for name in ("explain", "digest", "waterfall", "accounts"):
                assert assistant.error(name).startswith("A sync is writing to")
            assert assistant.call("status")["answer"]["runs"][0]["status"] == "running"
        finally:
            released.set()
        output, _ = sync.communicate()

    assert sync.returncode == 0, output
    assert assistant.call("accounts")["freshness"]["newest_read_at"] > before
