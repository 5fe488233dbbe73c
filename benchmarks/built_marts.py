"""Has dbt build the marts that the answers read, from accounts that were never synced."""

from collections.abc import Sequence
from pathlib import Path

from admob_pipeline.marts.norms import NORM_MARTS
from admob_pipeline.marts.reader import ALWAYS_NEEDED
from admob_pipeline.transform import Dbt
from admob_pipeline.warehouse import Warehouse
from admob_sandbox.raw_tables import StoredAccount, write_raw_tables


def build_marts(path: Path, accounts: Sequence[StoredAccount]) -> None:
    write_raw_tables(path, accounts)
    models = [f"+admob__{name}" for name in (*ALWAYS_NEEDED, *NORM_MARTS)]
    with Dbt(Warehouse.parse(path)) as dbt:
        if failures := dbt.build("--select", *models, "--resource-type", "model").failures:
            raise SystemExit("\n".join(failures))
