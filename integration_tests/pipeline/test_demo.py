"""`admob demo`."""

import re
import shutil
from datetime import timedelta

import pytest

from admob_pipeline import AdmobError
from admob_pipeline.answers.digest import digest_lines
from admob_pipeline.cli import demo
from admob_pipeline.monitor import read_digest
from admob_pipeline.warehouse import Warehouse
from integration_tests.pipeline.running import User, run_connector_here, still_sandbox


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A user who has run the demo, over what an earlier one left."""
    user = User(tmp_path_factory.mktemp("demo"), "admob-demo/admob.duckdb")
    (user.folder / "admob-demo").mkdir()
    user.warehouse.execute(f"create table {demo.MARKER_TABLE} as select 'earlier' as made_at")
    with pytest.MonkeyPatch.context() as patch:
        run_connector_here(patch)
        user.output = user.run("demo", env={"ADMOB_DESTINATION": "real.duckdb"})
    return user


@pytest.fixture
def copy(finished, tmp_path):
    return Warehouse.parse(shutil.copy(finished.warehouse.path, tmp_path))


def test_it_leaves_a_warehouse_and_a_dashboard_and_shows_matching_totals(finished):
    [row] = finished.warehouse.query("select sum(estimated_earnings) as total from admob_marts.admob__monthly_close")
    [line] = [line for line in finished.output.splitlines() if "admob__app_report" in line and "same" in line]
    assert line.split()[3:5] == [f"{row['total']:,}"] * 2
    assert finished.output.count("tests passed") == 2
    restated, loaded = re.search(r"restated (\S+) .*?new or changed: (.*?)\.\n", finished.output, re.DOTALL).groups()
    assert loaded == restated
    assert "Pebble Quest" in finished.output.partition("admob explain")[2].partition("admob digest")[0]
    assert finished.output.endswith("\n".join(["", *digest_lines(read_digest(finished.warehouse)), ""]))
    assert finished.warehouse.query("select 1 from admob_marts.admob__restatements")
    for mart in demo.GOOGLE_ADS_MARTS:
        assert finished.warehouse.query(f"select 1 from admob_marts.{mart} limit 1")
    runs = finished.warehouse.query("select status from admob_raw.admob_sync_runs")
    assert runs == [{"status": "succeeded"}] * 2
    assert "<html" in (finished.folder / "admob-demo" / "dashboard.html").read_text()
    assert sorted(path.name for path in finished.folder.iterdir()) == ["admob-demo", "home", "tmp"]
    assert [*finished.home.iterdir(), *finished.temporary.iterdir()] == []


def test_a_finished_demo_makes_way_for_the_next(copy):
    demo.start_afresh(copy)
    assert not copy.has_table("admob_raw", "daily_totals")


@pytest.mark.parametrize(
    "change",
    [
        f"drop table {demo.MARKER_TABLE}",
        "create table my_notes as select 1 as x",
        "insert into admob_raw.daily_totals (publisher_id) values ('pub-1234567890123456')",
    ],
)
def test_it_never_replaces_a_warehouse_with_the_users_own_data(copy, tmp_path, change):
    copy.execute(change)
    before = copy.path.read_bytes()
    assert "left alone" in User(tmp_path).run("demo", "--directory", ".", exit_code=1)
    assert copy.path.read_bytes() == before


def test_totals_that_differ_from_the_sandbox_are_an_error(copy, capsys):
    sandbox = still_sandbox(demo.ACCOUNT)  # It lacks the demo's restatement.
    with pytest.raises(AdmobError, match=r"differ from the sandbox: .*mediation_reports"):
        demo.compare(copy, sandbox, sandbox.today() - timedelta(90))
    assert "DIFFERS" in capsys.readouterr().out
