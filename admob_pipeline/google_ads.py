"""What a sync loads of Airbyte's source-google-ads, and how those rows replace earlier ones."""

import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from admob_pipeline.common.config import read_config_file
from admob_pipeline.common.errors import GOOGLE_ADS_STEP, AdmobError
from admob_pipeline.common.files import expand_home
from admob_pipeline.load.loader import Job
from admob_pipeline.load.source import Source
from admob_pipeline.load.tables import Table
from admob_pipeline.warehouse import GOOGLE_ADS_SCHEMA, quote

STREAMS = (
    "ad_group_ad_legacy",
    "ad_group_ad",
    "ad_group",
    "campaign",
    "keyword_view",
    "ad_group_criterion",
    "customer",
)


@dataclass(frozen=True)
class GoogleAds:
    """The source, which the user has installed apart."""

    command: tuple[str, ...]
    config_path: Path

    @classmethod
    def from_options(cls, command: str | None, config_path: Path | None) -> Self | None:
        """The command is split as a shell would split it, though none is run. A program's path may hold spaces."""
        if command is None and config_path is None:
            return None
        if command is None or config_path is None:
            raise AdmobError("Google Ads needs both --google-ads-command and --google-ads-config.")
        try:
            program, *arguments = [command] if Path(command).is_file() else shlex.split(command)
            if program.startswith("~"):
                program = str(Path(program).expanduser())
        except (ValueError, OSError, RuntimeError):
            raise AdmobError("--google-ads-command must be a program and its arguments, with quotes closed.") from None
        return cls((program, *arguments), config_path)

    def job(self, *, refresh: bool, part_rows: int) -> Job:
        config = read_config_file(self.config_path)
        source = Source(GOOGLE_ADS_STEP, self.command, config, expand_home(self.config_path))
        return Job(source, GOOGLE_ADS_SCHEMA, STREAMS, refresh, part_rows, adapt_table)


def adapt_table(table: Table) -> Table:
    """Google Ads can send a day again under other keys, so a customer's day is replaced as a whole.

    The dbt models expect Airbyte's column for the time of extraction in every table.
    """
    table = table.with_extracted_at()
    if "segments_date" not in table.key:
        return table
    return replace(table, replaced_together=(_customer(table), "{row}.segments_date"))


def _customer(table: Table) -> str:
    """SQL for whose day a row is in. A customer that the source skips must keep its rows."""
    resource_name = f"{table.name}_resource_name"  # Such as customers/123/campaigns/456.
    if "customer_id" in table.types:
        return "{row}.customer_id"
    if resource_name in table.types:
        return f"split_part({{row}}.{quote(resource_name)}, '/', 2)"
    return f"{{row}}.{quote(table.key[0])}"
