"""`admob_pipeline.report`: what `admob report` answers, as an Arrow table."""

import warnings
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from admob_pipeline.common.errors import needing_extra

if TYPE_CHECKING:
    import pyarrow as pa


def report(
    config: str | Path | Mapping[str, Any] = "secrets/config.json",
    *,
    by: str | Sequence[str] = (),
    metrics: str | Sequence[str] = (),
    filters: Mapping[str, str | Sequence[str]] | None = None,
    month: str | None = None,
    start: str | date | None = None,
    end: str | date | None = None,
    last: int | None = None,
    currency: str | None = None,
    type: str = "mediation",  # noqa: A002
    compare: bool = False,
    sort: str | None = None,
) -> "pa.Table":
    """Asks AdMob one question, as `admob report` does. Returns all of the answer, or raises `AdmobError`.

    `config` is the connector's config or its file. `start` and `end` are the command's --from and --to.

        report(by="app,country", month="2026-11", filters={"country": ["US", "CA"]}).to_pandas()
    """
    with needing_extra():
        from admob_pipeline.answers.report.asking import ask

    answer = ask(
        config,
        by=by,
        metrics=metrics,
        filters=filters,
        month=month,
        start=start,
        end=end,
        last=last,
        currency=currency,
        report_type=type,
        compare=compare,
        sort=sort,
    )
    for warning in answer.warnings:
        warnings.warn(warning, stacklevel=2)
    return answer.table
