"""The fork server imports this. dbt generates much of its own code on first use, so it is used once before any fork."""

import gc
import os
import tempfile
from unittest import mock

from admob_pipeline.transform.environment import PROJECT
from integration_tests.warm_dbt.build import (
    CACHE_VARIABLE,
    ignore_where_the_database_is,
    keep_compiled_templates,
    parsed_project,
)


def warm_up():
    import dbt.adapters.postgres  # noqa: F401
    from dbt.cli.main import dbtRunner

    ignore_where_the_database_is()
    keep_compiled_templates()
    with tempfile.TemporaryDirectory(dir=os.environ[CACHE_VARIABLE]) as folder:
        variables = {
            "ADMOB_DBT_TARGET": "duckdb",
            "DBT_STATIC_PARSER": "false",  # It starts threads, which a fork would wait on for ever.
            **dict.fromkeys(["DBT_PROJECT_DIR", "DBT_PROFILES_DIR"], str(PROJECT)),
            **dict.fromkeys(["DBT_TARGET_PATH", "DBT_LOG_PATH"], folder),
        }
        # The first run may have to parse everything. The second then reads its result, as each build will.
        for _ in range(2):
            with mock.patch.dict(os.environ, variables), parsed_project([]):
                dbtRunner().invoke(["parse", "--log-level", "none", "--log-level-file", "none", "--no-write-json"])


gc.disable()
warm_up()
