from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from admob_sandbox import Account, Sandbox
from admob_sandbox.google_ads import stand_in_config
from integration_tests.dbt_package.airbyte import admob_connection, google_ads_connection

# In the old spelling that AdMob still uses.
ACCOUNT = Account(time_zone="Asia/Calcutta", rows_per_day=6, apps=2, history_days=120, has_incident=False)
DIMENSIONS = ["APP", "AD_UNIT", "AD_SOURCE", "AD_SOURCE_INSTANCE", "COUNTRY"]


@pytest.fixture(scope="session")
def syncs(tmp_path_factory):
    """Airbyte's tables after a sync of a past month, and after another that finds a day restated and a day emptied.

    In both, the detail of one day falls short of its total, and that of another exceeds it.
    """
    folder = tmp_path_factory.mktemp("syncs")
    end = (datetime.now(UTC).date() - timedelta(10)).replace(day=1) - timedelta(1)
    days = {"start_date": str(end.replace(day=1)), "end_date": str(end)}
    with Sandbox([ACCOUNT]) as sandbox:

        def truth(*by):
            return sandbox.totals(by=("DATE", *by), start=end.replace(day=1), end=end)

        shortfalls = {end - timedelta(7): 0.1, end - timedelta(9): -0.02}
        for day, share in shortfalls.items():
            sandbox.shorten_detail(share, days=[day], dimension="COUNTRY")
        ads = stand_in_config(sandbox, start_date=str(end - timedelta(1)), end_date=str(end))
        admob, google_ads = admob_connection(folder, sandbox.config(**days)), google_ads_connection(folder, ads)
        first, before = {"admob": admob(), "google_ads": google_ads(ads)}, truth("APP", "AD_SOURCE")
        sandbox.restate(end - timedelta(3), scale=1.1, remove=0.4)
        sandbox.restate(end - timedelta(5), remove=1)
        ads |= {"restated": True, "moved_network": True}
        return SimpleNamespace(
            first=first,
            second={"admob": admob(), "google_ads": google_ads(ads)},
            ads=ads,
            month=end.replace(day=1),
            shortfalls=shortfalls,
            before=before,
            after=truth("APP", "AD_SOURCE"),
            revenue={dimension: truth(dimension) for dimension in DIMENSIONS},
        )
