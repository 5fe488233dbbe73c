"""One warehouse, synced by the real command, and one browser, with a tab for each of a few pages.

A rule that needs no browser is tested in unit_tests/dashboard. One that needs other data gets it from `variants.py`.
Each test redraws a whole page, so most are marked `full`.
"""

import shutil
from contextlib import contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from admob_pipeline.dashboard import answers, write_dashboard
from admob_pipeline.warehouse import Warehouse
from fixed_clock import at
from integration_tests.dashboard.browser import DESKTOP, OFFLINE_FLAGS, Reader
from integration_tests.dashboard.studio import NOW, RESTATED, day, google_ads_config, new_studio, sync
from integration_tests.pipeline.running import admob
from integration_tests.services import unavailable


@pytest.fixture(scope="package", autouse=True)
def turn_of_the_year():
    with at(NOW):
        yield


@pytest.fixture(scope="package")
def studio():
    with new_studio() as sandbox:
        yield sandbox


@pytest.fixture(scope="package")
def story(studio, tmp_path_factory):
    """Three syncs: one that ends early, one whose mediation report is refused, and after a restatement a clean one."""
    folder = tmp_path_factory.mktemp("dashboard")
    database, ads = folder / "admob.duckdb", google_ads_config(studio)
    sync(studio, database, "--no-transform", end_date=str(day(4)), ads=ads | {"end_date": str(day(10))})

    refusal = {"error": {"code": 403, "message": "The caller does not have permission", "status": "PERMISSION_DENIED"}}
    studio.respond(403, refusal, times=None, when=lambda request: "AD_SOURCE" in str(request.body))
    sync(studio, database, exit_code=1)
    when_behind = shutil.copy(database, folder / "behind.duckdb")

    studio.clear_faults()
    before = studio.totals(by=("DATE", "APP", "AD_SOURCE"))
    studio.restate(day(RESTATED), scale=1.04)
    sync(studio, database, ads=ads)
    return SimpleNamespace(database=database, when_behind=when_behind, totals_before=before, google_ads=ads)


@pytest.fixture(scope="package")
def studio_page(story):
    page = story.database.with_name("dashboard.html")
    assert admob("dashboard", "--destination", story.database, "--output", page).returncode == 0
    return page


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
        browser = playwright.chromium.launch(executable_path=program, args=[*OFFLINE_FLAGS, "--disable-gpu"])
        # A zone far from UTC shows up any day that is read as local time.
        context = browser.new_context(timezone_id="Pacific/Honolulu", viewport=DESKTOP)
        context.set_default_timeout(60_000)
        context.clock.set_system_time(datetime.now(UTC))
        yield context


@pytest.fixture(scope="package")
def tabs():
    """The Reader of each page that has been opened, by its path."""
    return {}


@pytest.fixture
def tab(chromium, tabs):
    """Gives a page as it first opens. A test fails if its page makes a request, opens a dialog or logs an error."""

    def tab_of(path):
        if path not in tabs:
            tabs[path] = Reader(chromium.new_page()).open(path)
        return tabs[path].start_afresh()

    yield tab_of
    troubles = [trouble for reader in tabs.values() for trouble in reader.troubles]
    for reader in tabs.values():
        reader.troubles.clear()
    assert troubles == []


@contextmanager
def few_answers():
    """Most of the time to make a page goes on its causes and its apps' forecasts, which the studio's page has."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(answers, "LATEST_DAYS", 1)
        patch.setattr(answers, "MOST_UNUSUAL_DAYS", 2)
        patch.setattr(answers, "MOST_APP_FORECASTS", 0)
        yield patch


@pytest.fixture
def dashboard(tab, studio_page):
    return tab(studio_page)


@pytest.fixture
def behind(tab, story):
    """The page after the sync whose mediation report was refused."""
    page = story.when_behind.with_suffix(".html")
    if not page.exists():
        with few_answers():
            write_dashboard(Warehouse.parse(story.when_behind), page)
    return tab(page)


@pytest.fixture
def variant(tab, story, studio):
    """Gives the page of the warehouse as a function of variants.py changes it. Each is made once."""

    def page_of(change):
        page = story.database.with_name(f"{change.__name__}.html")
        if not page.exists():
            warehouse = Warehouse.parse(shutil.copy(story.database, page.with_suffix(".duckdb")))
            with few_answers() as patch:
                change(warehouse, studio, patch)
                write_dashboard(warehouse, page)
        reader = tab(page)
        reader.database = page.with_suffix(".duckdb")
        return reader

    return page_of


@pytest.fixture
def dashboard_of(tab, tmp_path_factory):
    """Gives the page of a warehouse that no other test has."""

    def page_of(warehouse):
        page = tmp_path_factory.mktemp("page") / "dashboard.html"
        with few_answers():
            write_dashboard(warehouse, page)
        return tab(page)

    return page_of
