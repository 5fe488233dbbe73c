"""The loader's rules on both databases, with a source that can be made to say anything."""

import json
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from admob_pipeline import AdmobError
from admob_pipeline.google_ads import adapt_table
from admob_pipeline.load import publish
from admob_pipeline.load.loader import OUR_TABLES, Job, load
from admob_pipeline.load.source import Source
from admob_pipeline.warehouse import Warehouse
from integration_tests.pipeline import scripted_source
from integration_tests.pipeline.running import DATABASES
from integration_tests.pipeline.scripted_source import (
    INTEGER,
    NUMBER,
    RECEIPTS,
    REPORT_COLUMNS,
    TEXT,
    day,
    ended,
    failed,
    receipt,
    record,
    state,
    stream,
    summary,
    tombstone,
)

DONE = [ended(), ended("report_days"), summary(report=["pub-1", "pub-2"])]


class Loader:
    def __init__(self, warehouse, folder):
        self.warehouse, self.folder = warehouse, folder

    def __call__(self, *messages, streams=None, config=None, **options):
        flat = [item for group in messages for item in (group if isinstance(group, list) else [group])]
        script = self.folder / "script.json"
        script.write_text(json.dumps({"streams": streams or [stream("report"), RECEIPTS], "messages": flat}))
        command = [sys.executable, "-IS", scripted_source.__file__, str(script)]
        with self.warehouse.lock() as locked:
            return load(Job(Source("Script", command, config or {}), "admob_raw", **options), locked)

    def days(self, account="pub-1"):
        rows = self.warehouse.query(
            "select date, sum(estimated_earnings_micros) as micros from admob_raw.report"
            " where publisher_id = %s and validation_error is null group by date",
            account,
        )
        return {row["date"].day: row["micros"] for row in rows}

    def rows(self, table, columns="*"):
        return [
            tuple(row.values()) for row in self.warehouse.query(f"select {columns} from admob_raw.{table} order by 1")
        ]

    def given(self, name):
        return json.loads((self.folder / "given.json").read_text())[name]

    def told_about_report(self):
        [entry] = self.given("config")["tables"]
        return entry

    def next_state(self):
        self()
        return [entry["stream"]["stream_state"] for entry in self.given("state")]


@pytest.fixture(params=DATABASES)
def sync(request, tmp_path, duckdb_kept_open):
    destination = tmp_path / "a.duckdb" if request.param == "duckdb" else request.getfixturevalue("postgres_url")
    return Loader(Warehouse.parse(destination), tmp_path)


def test_a_day_replaces_only_that_accounts_day_and_tombstones_are_not_stored(sync):
    sync(day(1, 1, 2), day(2, 3, 4), day(3, 5), day(2, 50, account="pub-2"), DONE)
    result = sync(tombstone(2, 2), day(2, 9), tombstone(3, 1), state({"cursor": 2}), DONE)
    assert (result.failures, result.dates) == ([], {"2024-03-02", "2024-03-03"})
    assert (sync.days(), sync.days("pub-2")) == ({1: 3, 2: 9}, {2: 50})
    assert len(sync.rows("report")) == 4
    assert sync.next_state() == [{"cursor": 2}]


@pytest.mark.parametrize(
    ("messages", "complaint"),
    [
        ([*day(2, 7, 7)[:1], state({"cursor": 2}), *DONE], "2024-03-02 of pub-1 did not arrive whole"),
        ([*day(2, 7, 7)[1:], state({"cursor": 2}), *DONE], "did not arrive whole"),
        ([*day(1, 7), state({"cursor": 2}), *DONE], "whole and once"),
        ([*day(2, 7.5), state({"cursor": 2}), *DONE], "estimated_earnings_micros doesn't fit"),
        ([*day(2, 7, 7)[:1], '{"type": "RECORD", "rec', state({"cursor": 2}), *DONE], "damaged message"),
        ([tombstone(2, 1)], "ended before these did"),
    ],
)
def test_a_day_that_did_not_arrive_whole_changes_neither_rows_nor_state(sync, messages, complaint):
    sync(day(1, 1), day(2, 2), DONE)
    result = sync(day(1, 10), state({"cursor": 1}), messages)
    assert complaint in result.failures[0].cause
    assert sync.days() == {1: 10, 2: 2}
    assert sync.next_state() == [{"cursor": 1}]


def test_only_records_change_a_day_whatever_its_receipt_says(sync):
    sync(*[day(number, number) for number in range(1, 5)], DONE)
    sync(day(2, 20), receipt(1, None), receipt(3, 1), receipt(4, 0), DONE)
    assert sync.days() == {1: 1, 2: 20, 3: 3, 4: 4}


def test_a_stream_is_not_cut_off_by_the_state_of_another_and_its_receipts_wait_for_its_own(sync):
    streams = [stream("report"), stream("other"), RECEIPTS]
    first_row, second_row = day(1, 1, 2)
    others_day = [*day(1, 5, name="other"), state({}, "other")]
    unfinished = [*day(2, 7), receipt(2, 1), *day(2, 6, name="other"), state({}, "other"), state({}, "report_days")]

    sync(first_row, others_day, second_row, receipt(1, 2), state({}), unfinished, streams=streams, part_rows=1)

    assert sync.days() == {1: 3}
    assert sync.rows("report_days", "date") == [(date(2024, 3, 1),)]
    assert sync.rows("other", "estimated_earnings_micros") == [(5,), (6,)]


def test_the_source_is_told_which_days_are_stored_in_which_currency(sync):
    rejected = {"id": "s", "dimension_key": "s", "publisher_id": "pub-1", "date": "2024-03-03", "currency_code": "USD"}
    dollars = [row for number in (1, 2, 4, 5, 6, 8) for row in day(number, 1, 2, currency_code="USD")]
    euros = day(7, 1, currency_code="EUR") + day(9, 1, account="pub-2", currency_code="EUR")
    sync(dollars, euros, record("report", rejected), DONE)
    assert sync.told_about_report() == {"stream": "report", "refresh": False, "stored": []}
    sync.warehouse.execute("delete from admob_raw.report where date = '2024-03-01'")

    sync(DONE)

    in_dollars = ["2024-03-02/2024-03-02", "2024-03-04/2024-03-06", "2024-03-08/2024-03-08"]
    assert sync.told_about_report()["stored"] == [
        {"publisher_id": "pub-1", "currency_code": "EUR", "days": ["2024-03-07/2024-03-07"]},
        {"publisher_id": "pub-1", "currency_code": "USD", "days": in_dollars},
        {"publisher_id": "pub-2", "currency_code": "EUR", "days": ["2024-03-09/2024-03-09"]},
    ]


@pytest.mark.full
def test_a_state_comes_back_as_it_was_sent_whatever_its_shape_or_size(sync):
    huge = ["no object", {"version": 1, "accounts": "x" * 25_000_000}]
    assert sync(day(1, 1), state(huge), DONE).failures == []
    sync(state(huge), DONE, refresh=True)
    assert [entry["stream"]["stream_state"] for entry in sync.given("state")] == [huge]
    assert not any("generation_id" in entry for entry in sync.given("catalog")["streams"])


def test_a_row_with_a_rejected_date_deletes_nothing_and_outlives_the_day_that_it_names(sync):
    row = {"id": "s", "dimension_key": "s", "publisher_id": "pub-1", "date": "2024-03-01", "validation_error": "No."}
    rejected = record("report", row)
    sync(day(1, 1), day(2, 2), day(3, 3), DONE)
    sync(rejected, day(3, 30), rejected, DONE)
    assert sync.days() == {1: 1, 2: 2, 3: 30}
    sync(rejected, day(1, 10), day(2, 5, validation_error="DATE: only a prefix"), DONE)
    sync(day(1, 11), day(2, 22), DONE)
    assert sync.rows("report", "id, estimated_earnings_micros") == [
        ("pub-1/1/0", 11),
        ("pub-1/2/0", 22),
        ("pub-1/3/0", 30),
        ("s", None),
    ]


def test_a_part_that_fails_at_its_last_step_leaves_no_row_and_nothing_follows_it(sync, monkeypatch):
    sync(day(1, 1), day(2, 2), day(3, 3), state({"cursor": 0}), DONE)
    write_state = publish.write_state

    def refuse_cursor_2(session, table, text):
        write_state(session, table, text)
        if text == '{"cursor": 2}':
            session.execute("select no_such_column")

    monkeypatch.setattr(publish, "write_state", refuse_cursor_2)
    windows = [[*day(number, 10 * number), state({"cursor": number})] for number in (1, 2, 3)]
    result = sync(*windows, DONE, part_rows=1)
    assert ("no_such_column" in result.failures[0].cause, result.rows) == (True, {"report": 1})
    assert sync.days() == {1: 10, 2: 2, 3: 3}
    assert sync.next_state() == [{"cursor": 1}]


@pytest.mark.parametrize("limit", [0, 400, 10**6])
def test_records_that_are_read_ahead_all_arrive_in_order_even_the_last(sync, monkeypatch, limit):
    monkeypatch.setattr("admob_pipeline.load.source.READ_AHEAD_BYTES", limit)
    rows = [json.dumps(record("s", {"id": str(n % 7), "n": n}), separators=(",", ":")) for n in range(20)]
    sync(rows[:9], ended("s"), rows[9:], streams=[stream("s", {"id": TEXT, "n": INTEGER})])
    assert sync.rows("s", "n") == [(n,) for n in range(13, 20)]


def test_money_and_text_arrive_exactly(sync):
    names = ["", " ", "NULL", "\\.", "\\N", 'a "b",\r\nc', "'; drop table x; -- %s ?", "🎲 {{ x }}", None]
    amounts = [2**63 - 1, -1, 9_007_199_254_740_993, 100_000, 1, 2, 3, 4, 0]
    sync(*[day(n + 1, amounts[n], app_name=name) for n, name in enumerate(names)], DONE)
    assert sync.rows("report", "date, app_name, estimated_earnings") == [
        (date(2024, 3, n + 1), name, Decimal(amounts[n]) / 1_000_000) for n, name in enumerate(names)
    ]


def test_a_nul_character_does_not_stop_a_load(sync):
    things = stream("things", {"id": TEXT, "tags": {"type": "array"}})
    sync(record("things", {"id": "a\0", "tags": ["\0", "\\u0000"]}), ended("things"), streams=[things])
    [(text, tags)] = sync.rows("things")
    nul = "\0" if sync.warehouse.kind == "duckdb" else "\ufffd"
    assert (text, json.loads(tags)) == (f"a{nul}", [nul, "\\u0000"])


def test_a_list_is_replaced_only_for_the_accounts_that_were_read_whole(sync):
    columns = {"app_id": TEXT, "publisher_id": TEXT, "synced_at": REPORT_COLUMNS["synced_at"]}

    def read(hour, apps, accounts, failures=()):
        time = f"2024-04-01T{hour:02}:00:00Z"
        rows = [record("apps", {"app_id": app, "publisher_id": app[0], "synced_at": time}) for app in apps]
        streams = [stream("apps", columns, key=["app_id"], incremental=False)]
        sync(rows, ended("apps"), summary(time, failures, apps=accounts), streams=streams)
        return [app for (app,) in sync.rows("apps", "app_id")]

    assert read(9, ["a1", "a2", "b1"], accounts="ab") == ["a1", "a2", "b1"]
    assert read(8, ["a2", "a3"], accounts="a") == ["a2", "a3", "b1"]
    assert read(7, [], accounts="b") == ["a2", "a3"]
    failure = {"cause": "Refused.", "streams": ["apps"]}
    assert read(6, ["b1"], "ab", [failure]) == ["a2", "a3", "b1"]
    assert read(5, ["b2"], "ab", [failure | {"publisher_ids": ["a"]}]) == ["a2", "a3", "b2"]


@pytest.mark.parametrize("owner", ["customer.id", "campaign.resource_name"])
def test_a_google_ads_day_that_is_sent_again_replaces_that_customers_old_one(sync, owner):
    key = ["campaign.id", "segments.date", "segments.ad_network_type"]
    columns = dict.fromkeys([*key, owner], TEXT) | {"segments.date": TEXT | {"format": "date"}, "cost": INTEGER}

    def read(emitted_at, *rows):
        messages = []
        for customer, campaign, number, network, cost in rows:
            name = customer if owner == "customer.id" else f"customers/{customer}/campaigns/{campaign}"
            data = dict(zip(columns, [campaign, f"2024-03-0{number}", network, name, cost], strict=True))
            messages += [record("campaign", data, emitted_at + len(messages)), state({}, "campaign")]
        sync(
            messages,
            ended("campaign"),
            streams=[stream("campaign", columns, key)],
            adapt_table=adapt_table,
            part_rows=1,
        )
        return [cost for (cost,) in sync.rows("campaign", "cost")]

    read(9_000, ("1", "a", 1, "CONTENT", 1), ("1", "a", 2, "CONTENT", 2), ("1", "b", 2, "SEARCH", 3))
    read(8_000, ("2", "c", 2, "SEARCH", 4))
    assert read(7_000, ("1", "a", 2, "DISCOVER", 20), ("1", "a", 2, "SEARCH", 30)) == [1, 4, 20, 30]


def test_other_streams_merge_on_their_key_and_the_last_arrival_wins(sync):
    columns = {"ad.id": INTEGER, "ad.kind": TEXT, "ad.urls": {"type": "array"}, "at": TEXT | {"format": "date-time"}}
    ads = [stream("ads", columns, key=["ad.id", "ad.kind"])]

    def ad(number, kind, url):
        data = {"ad.id": number, "ad.kind": kind, "ad.urls": [url], "at": "2024-03-01T01:00:00+01:00", "extra": 1}
        return record("ads", data)

    sync(ad(1, None, "old"), ad(2**40, "x", "kept"), ended("ads"), streams=ads)
    sync(ad(1, None, "newer"), ad("1", None, "newest"), ad(2, "x", "new"), ended("ads"), streams=ads)
    rows = sync.rows("ads", 'ad_id, ad_urls, "at"')
    assert [(number, json.loads(urls)) for number, urls, _ in rows] == [
        (1, ["newest"]),
        (2, ["new"]),
        (2**40, ["kept"]),
    ]
    assert rows[0][2] == datetime(2024, 3, 1, tzinfo=UTC)


def test_names_are_kept_and_a_stream_with_no_rows_gets_its_table(sync):
    names = ["select", "by__country_", "top10apps", "incoming"]
    odd = [stream(name, REPORT_COLUMNS | {"order": TEXT, "a__b_": TEXT}) for name in names]
    ends = [ended(name) for name in [*names, "report_days"]]
    assert sync(day(1, 1, name="select", order="x", a__b_="y"), ends, streams=[*odd, RECEIPTS]).failures == []
    assert [sync.rows(f'"{name}"', '"order", a__b_') for name in names] == [[("x", "y")], [], [], []]


@pytest.mark.parametrize("name", OUR_TABLES)
def test_a_stream_cannot_take_the_name_of_our_own_table(sync, name):
    with pytest.raises(AdmobError, match=f"{name} is taken"):
        sync(streams=[stream(name)])


def test_a_changed_schema_adds_columns_and_rounds_nothing(sync):
    sync(record("s", {"id": "a", "n": 1}), ended("s"), streams=[stream("s", {"id": TEXT, "n": INTEGER})])
    wider = stream("s", {"id": TEXT, "n": NUMBER, "more": TEXT})
    sync(record("s", {"id": "b", "n": 0.5, "more": "x"}), ended("s"), streams=[wider])
    assert sync.rows("s") == [("a", 1, None), ("b", 0.5, "x")]


def test_a_dropped_table_starts_over(sync):
    sync(day(1, 1), receipt(1, 1), state({"cursor": 1}), DONE)
    sync.warehouse.execute("drop table admob_raw.report")
    assert sync.next_state() == []
    assert sync.rows("report_days") == []


def test_a_refresh_is_asked_for_until_the_source_has_sent_a_state(sync):
    def asks_for_refresh(*messages, **options):
        sync(*messages, **options)
        return sync.told_about_report()["refresh"]

    assert not asks_for_refresh(day(1, 1), state({"cursor": 1}), DONE)
    assert asks_for_refresh(failed("Cut off"), refresh=True)
    assert asks_for_refresh(state({"cursor": 2}), failed("Cut off"))
    assert sync.given("state")[0]["stream"]["stream_state"] == {"cursor": 1}
    assert not asks_for_refresh(DONE)
    assert sync.days() == {1: 1}


def test_a_refresh_starts_any_other_stream_again(sync):
    streams = [stream("s", {"id": TEXT})]
    sync(state({"cursor": 1}, "s"), ended("s"), streams=streams)
    sync(ended("s"), streams=streams, refresh=True)
    assert sync.given("state") == []
    assert "tables" not in sync.given("config")


@pytest.mark.parametrize("is_incremental", [True, False])
def test_a_stream_with_no_key_keeps_equal_rows_of_one_read_and_doubles_none_that_it_reads_again(sync, is_incremental):
    streams = [stream("s", {"n": INTEGER, "note": TEXT, "tags": {"type": "array"}}, key=(), incremental=is_incremental)]

    def read(emitted_at, numbers, ending):
        rows = [[record("s", {"n": number, "tags": ["a"]}, emitted_at), state({}, "s")] for number in numbers]
        sync(*rows, ending, streams=streams, part_rows=1)
        return [number for (number,) in sync.rows("s", "n")]

    assert read(9_001, [1, 2, 2], ended("s")) == [1, 2, 2]
    assert read(8_002, [2, 2], failed("Cut off", "s")) == [1, 2, 2]
    assert read(7_003, [2, 2, 3], ended("s")) == ([1, 2, 2, 3] if is_incremental else [2, 2, 3])
    assert read(6_004, [], ended("s")) == ([1, 2, 2, 3] if is_incremental else [])


def test_a_sources_secrets_are_masked_and_each_thing_is_said_once(sync):
    config, said = {"credentials": {"developer_token": "hush-hush"}}, []
    warning = {"type": "LOG", "log": {"level": "WARN", "message": "sent hush-hush"}}
    errors = failed("refused hush-hush") + failed("refused hush-hush", "report_days")
    result = sync(warning, warning, {"type": "CONTROL", "control": config}, errors, config=config, say=said.append)
    assert list(map(str, result.failures)) == ["report, report_days: refused ****"]
    assert said == ["Warning: sent ****"]
