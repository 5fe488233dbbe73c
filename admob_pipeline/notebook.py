"""`admob_pipeline.report`: what `admob report` answers, as an Arrow table."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from admob_pipeline.answers.report.options import given, takes_options
from admob_pipeline.common.config import DEFAULT_CONFIG
from admob_pipeline.common.errors import needing_extra

if TYPE_CHECKING:
    import pyarrow as pa


@takes_options()
def report(config: str | Path | Mapping[str, Any] = DEFAULT_CONFIG, **options: Any) -> "pa.Table":
    """Asks AdMob one question, as `admob report` does. Returns all of the answer, or raises `AdmobError`.

    `config` is the connector's config or its file. `start` and `end` are the command's --from and --to.

        report(by="app,country", month="2026-11", filters={"country": ["US", "CA"]}).to_pandas()
    """
    with needing_extra():
        from admob_pipeline.answers.report.asking import ask

    answer = ask(config, given(options))
    for warning in answer.warnings:
        warnings.warn(warning, stacklevel=2)
    return answer.table
