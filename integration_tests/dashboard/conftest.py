"""One warehouse, synced by the real command, and one browser."""

import shutil
import subprocess
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from admob_pipeline.dashboard import write_dashboard
from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Sandbox
from admob_sandbox.google_ads import stand_in_config
from integration_tests.dashboard.browser import OFFLINE_FLAGS, Reader
from integration_tests.dashboard.studio import (
    DORMANT_DAYS,
    GOOGLE_ADS_DAYS,
    RESTATED_DAYS_AGO,
    YEN,
    accounts,
    day,
    sync,
)
from integration_tests.services import command, unavailable


@pytest.fixture(scope="session")
def studio():
    """The sandbox, stopped at one moment. The account in yen went dormant when it was too young for an alert."""
    now = datetime.now(UTC)
    with Sandbox(accounts(now), clock=lambda: now) as sandbox:
        for ago in range(DORMANT_DAYS + 1):
            sandbox.restate(day(sandbox, ago), YEN, remove=1)
        yield sandbox


@pytest.fixture(scope="session")
def story(studio, tmp_path_factory):
    """Three syncs: one that ends early, one whose mediation report is refused, and after a restatement a clean one."""
    folder = tmp_path_factory.mktemp("dashboard")
    database = folder / "admob.duckdb"
    ads = stand_in_config(studio, start_date=str(day(studio, GOOGLE_ADS_DAYS)))
    del ads["customers"][-1]  # The account in yen doesn't advertise.
    sync(studio, database, end_date=str(day(studio, 4)), google_ads=ads | {"end_date": str(day(studio, 10))})

    refusal = {"error": {"code": 403, "message": "The caller does not have permission", "status": "PERMISSION_DENIED"}}
    studio.respond(403, refusal, times=None, when=lambda request: "AD_SOURCE" in str(request.body))
    sync(studio, database, exit_code=1)
    write_dashboard(Warehouse.parse(database), folder / "behind.html")

    studio.clear_faults()
    before = studio.totals(by=("DATE", "APP", "AD_SOURCE"))
    studio.restate(day(studio, RESTATED_DAYS_AGO), scale=1.04)
    sync(studio, database, google_ads=ads)
    return SimpleNamespace(
        database=database, page_when_behind=folder / "behind.html", totals_before=before, google_ads=ads
    )


@pytest.fixture(scope="session")
def studio_page(story):
    folder = story.database.parent
    subprocess.run([command("admob"), "dashboard", "--destination=admob.duckdb"], cwd=folder, check=True)
    return folder / "dashboard.html"


@pytest.fixture
def copy(story, tmp_path):
    """A warehouse that the test may change."""
    return Warehouse.parse(shutil.copy(story.database, tmp_path))


# Playwright keeps an event loop running for as long as this lasts, which would upset other folders' tests.
@pytest.fixture(scope="package")
def chromium():
    if not (program := shutil.which("chromium")):
        unavailable("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE_FLAGS)
        # A zone far from UTC shows up any day that is read as local time.
        context = browser.new_context(timezone_id="Pacific/Honolulu", viewport={"width": 1360, "height": 900})
        context.set_default_timeout(60_000)
        context.clock.set_system_time(datetime.now(UTC))
        context.new_page()  # Keeps the window open between tests: a new one is slow.
        yield context


@pytest.fixture
def reader(chromium):
    """Any test fails if its page makes a request, opens a dialog or logs an error."""
    with chromium.new_page() as page:
        reader = Reader(page)
        yield reader
        assert reader.troubles == []


@pytest.fixture
def dashboard(reader, studio_page):
    reader.open(studio_page)
    return reader


@pytest.fixture
def dashboard_of(reader, tmp_path):
    def open_dashboard(warehouse):
        write_dashboard(warehouse, tmp_path / "changed.html")
        reader.open(tmp_path / "changed.html")
        return reader

    return open_dashboard
