"""singer-sdk's standard tests, on what a real sync of every stream writes."""

import pytest
from singer_sdk.testing import TapTestRunner, get_tap_test_class

from integration_tests.singer.support import OTHERS, SUGGESTED, catalog, config, small_sandbox
from tap_admob.tap import TapAdmob

pytestmark = pytest.mark.full

EVERYTHING = catalog(*SUGGESTED, *OTHERS)


class SyncRunner(TapTestRunner):
    def run_sync_dry_run(self):
        """The SDK would test its own dry run, which syncs each stream alone."""
        self.new_tap().sync_all()


# The tests are collected from the catalog, for which no login or sandbox is needed.
class TestStandard(get_tap_test_class(TapAdmob, catalog=EVERYTHING, validate_config=False, parse_env_config=False)):
    @pytest.fixture(scope="class")
    @classmethod
    def runner(cls):
        with small_sandbox(rows_per_day=60) as sandbox:
            runner = SyncRunner(TapAdmob, config(sandbox), catalog=EVERYTHING)
            runner.sync_all()
            yield runner
