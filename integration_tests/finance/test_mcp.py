"""`admob mcp`, called by the SDK's own client: as the installed command, and in this process."""

import json
import os
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from itertools import cycle

import jsonschema
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from admob_pipeline.mcp.server import Server
from admob_pipeline.mcp.tools import Tools
from admob_pipeline.warehouse import Warehouse
from fixed_clock import at
from integration_tests.finance.studio import ACCOUNTS, MAIN, NOW, SHORT_DAY, TWINS, YEN, earned, new_sandbox
from integration_tests.finance.support import money
from integration_tests.pipeline.running import User, admob
from integration_tests.services import command

pytestmark = pytest.mark.usefixtures("connector_here")

TOOLS = ["report", "explain", "digest", "waterfall", "close", "status", "accounts"]
WEEK = {"from": "2026-06-01", "to": "2026-06-07"}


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
def connected(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Assistant(portal, client)


@pytest.fixture(scope="module")
def sandbox():
    with at(NOW), new_sandbox() as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def user(sandbox, marts, tmp_path_factory):
    user = User(tmp_path_factory.mktemp("user"))
    user.save(sandbox.config(start_date="2026-01-01", request_timeout_seconds=600))
    marts.copy(user.folder)
    return user


@pytest.fixture(scope="module")
def assistant(user):
    with connected(Server(Tools(user.folder / "config.json", Warehouse.parse(user.address)))) as assistant:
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


def objects_in(schema):
    if isinstance(schema, dict):
        yield schema
        for value in schema.values():
            yield from objects_in(value)


def test_each_argument_has_one_type_and_no_schema_has_a_key_beside_any_of(assistant):
    for tool in assistant.tools():
        for argument in tool.input_schema["properties"].values():
            assert argument["type"] in ("string", "integer", "number", "boolean", "array", "object")
            assert argument["description"]
        assert "anyOf" not in json.dumps(tool.input_schema)
        assert all(len(each) == 1 for each in objects_in(tool.output_schema) if "anyOf" in each)


def test_each_argument_is_named_as_its_commands_option(assistant):
    positional = {("explain", "day"): "[DAY]", ("digest", "day"): "[DAY]", ("close", "month"): "PERIOD"}
    for tool in assistant.tools()[:-1]:
        options = admob(tool.name, "--help").stdout.split()
        for name in tool.input_schema["properties"]:
            assert positional.get((tool.name, name), f"--{name.replace('_', '-')}") in options


def test_last_is_described_as_each_tool_takes_it(assistant):
    last = {tool.name: tool.input_schema["properties"].get("last") for tool in assistant.tools()}
    assert "finished days" in last["explain"]["description"]
    assert assistant.call("explain", {"last": 3})["answer"]["period"] == {"first": "2026-06-12", "last": "2026-06-14"}
    assert "before today" in last["report"]["description"]


def test_each_tool_of_the_warehouse_answers_as_its_command_does(assistant, user):
    questions = [
        ("explain", {}),
        ("explain", {"day": "2026-06-03", "app": MAIN.app_list()[0].app_id}),
        ("explain", WEEK | {"against": "2026-05-18..2026-05-24"}),
        ("digest", {"day": "2026-06-03"}),
        ("waterfall", {"account": YEN.publisher_id}),
    ]
    answers = []
    for name, arguments in questions:
        result = assistant.call(name, arguments)
        assert (result["answer"], result["cut"]) == (command_json(user, name, *as_options(arguments)), [])
        answers.append(json.dumps(result["answer"]))
    assert len(set(answers)) == len(questions)

    status = assistant.call("status")["answer"]
    assert status == command_json(user, "status") | {"checked_at": status["checked_at"]}


def test_close_gives_a_period_s_figures_and_whether_it_is_final_and_writes_nothing(assistant, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quarter = assistant.call("close", {"month": "2026-Q1", "account": [MAIN.publisher_id]})["answer"]
    [total] = quarter["totals"]
    by_month = {month: money(sum(earned(month, MAIN).values())) for month in ("2026-01", "2026-02", "2026-03")}
    assert {month: Decimal(amount) for month, amount in total["by_month"].items()} == by_month
    assert Decimal(total["amount"]) == sum(by_month.values()) == sum(Decimal(app["amount"]) for app in quarter["apps"])
    assert total["amount_micros"] == sum(earned("2026-Q1", MAIN).values())
    assert (quarter["is_final"], str(SHORT_DAY) in quarter["notes"][0]) == (True, True)

    year = assistant.call("close", {"month": 2026, "app": "Kites (iOS)"})["answer"]
    assert (year["is_final"], [month["is_final"] for month in year["months"]]) == (False, [True] * 5 + [False] * 7)
    assert [app["app_id"] for app in year["apps"]] == [TWINS.app_list()[1].app_id]
    assert "month" in assistant.error("close", {"month": ""})
    assert not list(tmp_path.iterdir())


def test_accounts_and_apps_are_listed_with_when_they_were_read(assistant, user):
    result = assistant.call("accounts")

    accounts, apps = result["answer"]["accounts"], result["answer"]["apps"]
    assert [(each["publisher_id"], each["currency_code"]) for each in accounts] == [
        (each.publisher_id, each.currency_code) for each in ACCOUNTS
    ]
    assert {app["app_id"] for app in apps} == {app.app_id for each in ACCOUNTS for app in each.app_list()}
    times = [result["freshness"][name] for name in ("oldest_read_at", "newest_read_at")]
    assert f"{NOW:%Y-%m-%dT%H:%M:%S}" <= times[0][:19] <= times[1][:19] < "2026-06-15T20:30"


def test_with_only_a_login_in_the_environment_it_reports_as_the_command_does_and_writes_nothing(
    user, sandbox, tmp_path
):
    newcomer = User(tmp_path)
    login = {f"ADMOB_{key.upper()}": value for key, value in sandbox.config(additional_credentials="").items()}
    arguments = {"by": "app,country", "sort": "ecpm", **WEEK}
    environment = os.environ | newcomer.places | login

    with connected(
        StdioServerParameters(command=command("admob"), args=["mcp"], env=environment, cwd=tmp_path)
    ) as assistant:
        answer = assistant.call("report", arguments | {"filter": {"platform": ["Android", "iOS"]}})["answer"]
        assert "There is no database" in assistant.error("digest")

    assert sorted(tmp_path.rglob("*")) == [newcomer.home, newcomer.temporary]
    newcomer.run("report", *as_options(arguments), "--filter=platform=Android,iOS", "--output=rows.json", env=login)
    assert answer["rows"] == json.loads((tmp_path / "rows.json").read_bytes())
    assert answer["totals"][0]["estimated_earnings_micros"] == sum(earned("2026-06-01..2026-06-07", MAIN).values())


def test_a_long_answer_is_cut_and_says_so_and_keeps_its_true_totals(assistant):
    arguments = {"by": ["date", "app", "country"], "month": "2026-05", "filter": {"account": MAIN.publisher_id}}

    result = assistant.call("report", arguments)

    expected = earned("2026-05", MAIN, by=("DATE", "APP", "COUNTRY"))
    [cut], answer = result["cut"], result["answer"]
    assert (cut["path"], cut["shown"], cut["total"]) == ("rows", len(answer["rows"]), len(expected))
    assert "was cut" in cut["text"]
    assert 35_000 < len(json.dumps(result, separators=(",", ":"), ensure_ascii=False)) <= 40_000
    assert answer["totals"][0]["estimated_earnings_micros"] == sum(expected.values())


@pytest.mark.parametrize(
    ("name", "clean", "unset"),
    [
        ("report", WEEK, ["", 0, None]),
        pytest.param("report", WEEK, [0, None, ""], marks=pytest.mark.full),
        ("explain", {}, ["", 0, None]),
        ("close", {"month": "2026-04"}, ["", []]),
        ("status", {}, [0]),
    ],
)
def test_an_unset_argument_may_be_sent_as_empty_text_zero_or_null(assistant, name, clean, unset):
    [tool] = [tool for tool in assistant.tools() if tool.name == name]
    all_sent = dict(zip(tool.input_schema["properties"], cycle(unset))) | clean
    times = {"made_at": None, "checked_at": None}
    assert assistant.call(name, all_sent)["answer"] | times == assistant.call(name, clean)["answer"] | times


def test_lists_and_objects_may_be_json_text_and_an_unknown_key_is_named(assistant):
    clean = assistant.call("report", {"by": ["app", "format"], "filter": {"platform": ["iOS"]}, "last": 2})
    as_text = {"by": '["app", "format"]', "filter": '{"platform": "iOS", "country": ""}', "last": "2"}
    result = assistant.call(
        "report", as_text | {"compare": "false", "filtr": {"country": "US"}, "wait_for_previous": True}
    )
    assert {row["app_name"] for row in clean["answer"]["rows"]} >= {"2048", "Façade"}
    assert "=SUM(A1)" not in json.dumps(clean)
    assert (result["answer"], clean["ignored"]) == (clean["answer"], [])
    assert [sentence.split()[0] for sentence in result["ignored"]] == ["`filtr`", "`wait_for_previous`"]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("explain", {"app": "No such game"}), ("digest", {"day": "soon"}), ("report", {"by": "colour"})],
)
def test_an_error_is_the_commands_own_message(assistant, user, name, arguments):
    printed = user.run(name, *as_options(arguments), exit_code=1)
    assert f"Error: {assistant.error(name, arguments)}\n" == printed


def test_a_call_that_fits_no_schema_is_refused_by_name(assistant):
    assert "drop_percent" in assistant.error("status", {"drop_percent": 200})
    assert "last" in assistant.error("explain", {"last": "many"})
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


@pytest.mark.full
def test_a_call_during_a_sync_gets_a_clear_answer_and_a_sync_succeeds_while_the_server_is_idle(
    assistant, user, sandbox
):
    before = assistant.call("status")["freshness"]["newest_read_at"]
    waiting, released = threading.Event(), threading.Event()

    def hold_reports(request):
        waiting.set()
        released.wait(timeout=300)
        return 0

    sandbox.latency = hold_reports
    with user.start("sync", "--config", "config.json", "--streams", "daily_totals", "--no-transform") as sync:
        try:
            assert waiting.wait(timeout=300)
            for name in ("explain", "digest", "waterfall", "accounts"):
                assert assistant.error(name).startswith("A sync is writing to")
            assert assistant.call("status")["answer"]["runs"][0]["status"] == "running"
        finally:
            released.set()
        output, _ = sync.communicate()

    assert sync.returncode == 0, output
    assert assistant.call("status")["freshness"]["newest_read_at"] > before


def test_a_warehouse_that_a_sync_has_locked_is_not_opened(assistant, user):
    with user.warehouse.lock():
        assert assistant.error("close", {"month": "2026-04"}).startswith("A sync is writing to")
