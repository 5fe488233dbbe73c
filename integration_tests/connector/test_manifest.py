"""The manifest is the connector: the CDK's runner and entry point run it, and edits to it are obeyed or refused."""

import json
from datetime import timedelta

import pytest
from airbyte_cdk import models
from airbyte_cdk.sources import Source
from airbyte_cdk.test import entrypoint_wrapper

from admob_sandbox import Account, Fault
from integration_tests.connector import tutorial
from integration_tests.connector.harness import (
    LISTS,
    REPORTS,
    Result,
    Table,
    ago,
    assert_each_row_once,
    details,
    is_report,
    reports,
    revenue,
)
from source_admob import SourceAdmob

FAULTS = [fault for fault in Fault if fault not in (Fault.HANG, Fault.TRICKLE, Fault.VALID_EMPTY, Fault.VALID_SHORT)]
KINDS = {"network_reports": "network", "network_ad_type_reports": "network", "campaign_reports": "campaign"}


def through_the_cdks_entry_point(config, streams, state=(), fails=False):
    source = SourceAdmob()
    source.manifest["definitions"]["report_stream"]["retriever"]["row_cap"] = 40  # As in the sandbox.
    modes = (models.SyncMode.incremental, models.DestinationSyncMode.append)
    catalog = models.ConfiguredAirbyteCatalog([models.ConfiguredAirbyteStream(stream, *modes) for stream in streams])
    state = list(map(models.AirbyteStateMessageSerializer.load, state))
    output = entrypoint_wrapper.read(source, config, catalog, state, expecting_exception=fails)
    messages = output.get_message_by_types([models.Type.RECORD, models.Type.STATE, models.Type.TRACE])
    return Result(0, "".join(json.dumps(models.AirbyteMessageSerializer.dump(message)) + "\n" for message in messages))


def filled(row):
    """The CDK's serializer leaves nulls out."""
    return {name: value for name, value in row.items() if value is not None}


@pytest.mark.full
def test_the_source_syncs_exactly_under_the_cdks_own_entry_point(connector, serve):
    sandbox = serve(Account(rows_per_day=60, apps=3, history_days=10), row_cap=40)
    config = sandbox.config(start_date=str(ago(1)), retry_attempts=20)
    assert isinstance(SourceAdmob(), Source)
    streams = entrypoint_wrapper.discover(SourceAdmob(), config).catalog.catalog.streams
    assert [stream.name for stream in streams] == [*LISTS, *REPORTS, "report_days"]
    tables, state, ours = [Table(name) for name in REPORTS], [], connector.read(config, *LISTS)
    for _ in ("first", "second"):
        sandbox.requests.clear()
        for number, fault in enumerate(FAULTS):  # Spread out, so that they strike many requests.
            sandbox.inject(fault, when=lambda request, n=number: is_report(request) and len(sandbox.requests) > 4 * n)
        result = through_the_cdks_entry_point(config, streams, state)
        assert (result.errors, set(result.statuses.values())) == ([], {"COMPLETE"})
        assert any("dimensionFilters" in request.body["reportSpec"] for request in details(sandbox))
        for table in tables:
            table.load(result)
            metric = "ESTIMATED_COST" if table.stream == "campaign_reports" else "ESTIMATED_EARNINGS"
            expected = sandbox.totals(KINDS.get(table.stream, "mediation"), metric=metric, start=ago(1))
            assert table.revenue(column=f"{metric.lower()}_micros") == expected
            rows = [{"day_row_count": None} | row for row in result.rows(table.stream)]
            assert_each_row_once([row for row in rows if "_ab_cdc_deleted_at" not in row])
            assert len(result.receipts(table.stream)) == 2
            assert result.stream_state(table.stream)["accounts"]  # The ledger, and not the cursor's own state.
        for name in LISTS:
            assert list(map(filled, result.rows(name))) == list(map(filled, ours.rows(name))) != []
        state = result.state
        sandbox.restate(ago(1), scale=1.2, remove=0.3)
    assert {row["date"] for row in result.rows("mediation_reports")} == {str(ago(1))}
    assert connector.waits


@pytest.mark.full
def test_under_the_cdks_entry_point_addresses_are_guarded_and_a_dead_login_fails(serve):
    sandbox = serve(Account("pub-1", rows_per_day=5), Account("pub-2", rows_per_day=5))
    streams = [models.AirbyteStream("accounts", {}, [])]
    result = through_the_cdks_entry_point(sandbox.config(api_url="ftp://localhost"), streams, fails=True)
    assert ("api_url must be" in result.error, sandbox.requests) == (True, [])
    sandbox.revoke(sandbox.refresh_tokens["pub-2"])
    result = through_the_cdks_entry_point(sandbox.config(), streams, fails=True)
    assert "expired or revoked" in result.error
    assert ({error["failure_type"] for error in result.errors}, result.statuses) == (
        {"config_error"},
        {"accounts": "INCOMPLETE"},
    )


def test_a_stream_from_airbytes_tutorial_syncs_and_resumes(connector, sandbox):
    def edit(manifest):
        del manifest["streams"][2:]  # Discovering them all would take most of this test.
        manifest["check"]["stream_names"] = ["apps"]
        tutorial.add_to(manifest)

    connector.edit_manifest = edit
    tutorial.serve(sandbox)
    (catalog,) = connector.discover(sandbox.config()).of("catalog")
    assert [stream["default_cursor_field"] for stream in catalog["streams"] if stream["name"] == "rates"] == [["day"]]
    first = connector.read(sandbox.config(), "rates")
    assert (first.code, first.rows("rates"), first.stream_state("rates")) == (0, tutorial.RATES, {"day": "2026-06-03"})
    assert first.summary["streams"] == {"rates": {"rows": 3, "rejected_rows": 0, "accounts": {}}}
    assert connector.read(sandbox.config(), "rates", state=first.state).rows() == tutorial.RATES[-1:]
    assert (
        connector.read(sandbox.config(), "rates", state=first.state, sync_mode="full_refresh").rows() == tutorial.RATES
    )


@pytest.mark.full
@pytest.mark.parametrize("form", ["by $ref", "by name"])
def test_a_stream_may_be_a_reference_and_resumes_beside_a_report(connector, sandbox, form):
    connector.edit_manifest = lambda manifest: tutorial.add_to(manifest, form)
    tutorial.serve(sandbox)
    config = sandbox.config(initial_sync_days=0)
    first = connector.read(config, "rates", "daily_totals")
    second = connector.read(config, "rates", "daily_totals", state=first.state)
    assert (first.rows("rates"), second.code, second.rows()) == (tutorial.RATES, 0, tutorial.RATES[-1:])


@pytest.mark.full
def test_a_tutorial_stream_that_fails_stops_no_other(connector, sandbox):
    connector.edit_manifest = tutorial.add_to
    sandbox.respond(403, {}, times=None, when=lambda request: request.path == tutorial.PATH)
    result = connector.read(sandbox.config(initial_sync_days=2), "rates", "daily_totals")
    assert (result.code, result.statuses) == (1, {"rates": "INCOMPLETE", "daily_totals": "COMPLETE"})
    assert (result.error.startswith("rates: "), revenue(result.rows())) == (True, sandbox.totals(start=ago(2)))


@pytest.mark.full
def test_an_ignored_refusal_is_obeyed(connector, sandbox):
    ignore = {"type": "HttpResponseFilter", "http_codes": [404], "action": "IGNORE", "error_message": "Gone."}
    connector.edit_manifest = lambda manifest: manifest["definitions"]["error_handler"]["response_filters"].insert(
        0, ignore
    )
    adapters = connector.read(sandbox.config(), "adapters").rows()
    with_adapters = adapters[0]["ad_source_id"]
    sandbox.respond(404, {}, times=None, when=lambda request: request.kind in ("apps", "mediation"))
    sandbox.respond(404, {}, when=lambda request: request.kind == "adapters" and with_adapters in request.path)
    result = connector.read(sandbox.config(), "apps", "daily_totals", "adapters")
    assert (result.code, result.rows("apps"), result.rows("daily_totals")) == (0, [], [])
    assert result.rows("adapters") == [row for row in adapters if row["ad_source_id"] != with_adapters] != []
    assert sorted(warning.partition(" of ")[0] for warning in result.warnings) == ["adapters, apps", "daily_totals"]


@pytest.mark.full
def test_the_authenticator_is_obeyed(connector, sandbox):
    connector.edit_manifest = lambda manifest: manifest["definitions"]["authenticator"].update(
        access_token_name="ticket", expires_in_name="lasts", refresh_request_headers={"X-Studio": "ours"}
    )
    assert "no usable ticket" in connector.read(sandbox.config(retry_attempts=0), "apps").error
    assert sandbox.requests[-1].headers["x-studio"] == "ours"
    reply = {"ticket": sandbox.access_tokens[-1], "lasts": 3600}
    for lasts, refreshes in ((3600, 1), (-1, 4)):  # A token that has lapsed is asked for before and during a request.
        sandbox.clear_faults()
        sandbox.respond(200, reply | {"lasts": lasts}, times=None, when=lambda request: request.kind == "token")
        result = connector.read(sandbox.config(), "apps")
        assert (result.code, result.summary["token_refreshes"]) == (0, refreshes)


@pytest.mark.full
def test_the_cursors_start_and_end_are_obeyed(connector, sandbox):
    table = Table("daily_totals")
    table.sync(connector, sandbox.config(initial_sync_days=4))
    connector.edit_manifest = lambda manifest: manifest["definitions"]["report_stream"]["incremental_sync"].update(
        start_datetime=str(ago(8)), end_datetime=str(ago(5))
    )
    connector.now += timedelta(seconds=1)
    for state in (None, table.state):
        sandbox.requests.clear()
        result = connector.read(sandbox.config(start_date=str(ago(10))), "daily_totals", state=state)
        assert revenue(result.rows()) == sandbox.totals(start=ago(8), end=ago(5))
        assert {ago(8) <= request.start <= request.end <= ago(5) for request in reports(sandbox)} == {True}


def report_stream(manifest):
    return manifest["definitions"]["report_stream"]


@pytest.mark.full
def test_a_start_after_the_end_reads_nothing_and_says_so(connector, sandbox):
    connector.edit_manifest = lambda manifest: report_stream(manifest)["incremental_sync"].update(
        start_datetime="2030-01-01"
    )
    result = connector.read(sandbox.config(), "daily_totals")
    assert (result.rows(), "is left to read" in result.warnings[0]) == ([], True)


@pytest.mark.full
def test_transformations_are_obeyed(connector, sandbox):
    def edit(manifest):
        for name in ("report_stream", "list_stream"):
            manifest["definitions"][name]["transformations"] = [
                {"type": "AddFields", "fields": [{"path": ["studio"], "value": "of {{ record.app_id }}"}]},
                {"type": "RemoveFields", "field_pointers": [["estimated_earnings_micros"], ["name"]]},
            ]

    connector.edit_manifest = edit
    result = connector.read(sandbox.config(initial_sync_days=0), "apps", "daily_totals", "adapters")
    assert result.code == 0
    for row in [result.rows("apps")[0], *result.rows("daily_totals")]:
        assert (row["studio"], row.keys() & {"estimated_earnings_micros", "name"}) == (f"of {row['app_id']}", set())


@pytest.mark.full
def test_the_cursors_step_and_lookback_are_obeyed(connector, sandbox):
    connector.edit_manifest = lambda manifest: manifest["definitions"]["report_stream"]["incremental_sync"].update(
        step="P5D", lookback_window="P12D"
    )
    table = Table("daily_totals")
    table.sync(connector, sandbox.config(initial_sync_days=20))
    assert max((request.end - request.start).days + 1 for request in details(sandbox)) == 5
    sandbox.requests.clear()
    table.sync(connector, sandbox.config(initial_sync_days=20))
    assert sorted(request.start for request in details(sandbox)) == [ago(12), ago(7), ago(2)]
    sandbox.requests.clear()
    table.sync(connector, sandbox.config(initial_sync_days=30))  # These days lie before the cursor's slices.
    assert max((request.end - request.start).days + 1 for request in details(sandbox)) == 5
    assert table.revenue() == sandbox.totals(start=ago(30))


def test_the_backoff_and_the_request_are_obeyed(connector, sandbox):
    def edit(manifest):
        definitions = manifest["definitions"]
        definitions["error_handler"]["backoff_strategies"] = [
            {"type": "ConstantBackoffStrategy", "backoff_time_in_seconds": 17}
        ]
        requester = definitions["report_stream"]["retriever"]["requester"]
        requester["request_headers"] = {"X-Studio": "ours"}
        requester["request_body_json"]["reportSpec"]["maxReportRows"] = 99_999

    connector.edit_manifest = edit
    sandbox.inject(Fault.UNAVAILABLE_HTML, times=2, when=is_report)
    result = connector.read(sandbox.config(initial_sync_days=2), "daily_totals")
    assert (revenue(result.rows()), connector.waits) == (sandbox.totals(start=ago(2)), [18, 18])  # The CDK adds 1.
    request = details(sandbox)[0]
    assert (request.headers["x-studio"], request.body["reportSpec"]["maxReportRows"]) == ("ours", 99_999)


@pytest.mark.full
def test_the_method_is_obeyed(connector, sandbox):
    connector.edit_manifest = lambda manifest: manifest["definitions"]["report_stream"]["retriever"][
        "requester"
    ].update(http_method="GET")
    assert connector.read(sandbox.config(), "daily_totals").code == 1
    assert sandbox.requests[-1].method == "GET"
