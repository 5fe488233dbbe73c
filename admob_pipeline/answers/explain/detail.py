"""Reads the detail of the days that are compared, summed over each sample."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from admob_pipeline.answers.arrays import Floats, Integers, Rows
from admob_pipeline.answers.explain.comparison import Compared, Samples
from admob_pipeline.answers.explain.figure import Figure
from admob_pipeline.answers.explain.search import DIMENSIONS, Table
from admob_pipeline.common.periods import runs
from admob_pipeline.marts.days import mart, placeholders
from admob_pipeline.warehouse import Session

# Swings average out over a period, but drifts don't. This is what is left, as a share of one day's variance.
LEAST_PERIOD_NOISE = 0.4


@dataclass(frozen=True)
class Block:
    """One account's rows. The arrays have a column for each earlier sample, and the own one last."""

    samples: Samples
    rows: slice  # Its place among the rows of all accounts.
    micros: Integers
    impressions: Integers


@dataclass(frozen=True)
class Detail:
    """One row for each combination of `DIMENSIONS`. What is unattributed has a row with no app."""

    values: dict[str, list[str | None]]
    blocks: list[Block]

    def having(self, dimension: str, value: str | None) -> Rows:
        return np.array([each == value for each in self.values[dimension]], dtype=bool)

    def micros(self, rows: Rows) -> Figure:
        return sum((_figure(block, block.micros, rows) for block in self.blocks), Figure())

    def impressions(self, rows: Rows) -> Figure:
        return sum((_figure(block, block.impressions, rows) for block in self.blocks), Figure())

    def unattributed_beside(self, rows: Rows) -> Rows:
        """The unattributed rows of every account that has one of these."""
        found = self.having("app_id", None)
        for block in self.blocks:
            found[block.rows] &= rows[block.rows].any()
        return found

    def table(self, rows: Rows) -> Table:
        """These rows, as the search takes them."""
        width = max(len(block.samples.earlier) for block in self.blocks)
        micros = np.vstack([_widened(block.micros, block.samples, width) for block in self.blocks])
        impressions = np.vstack([_widened(block.impressions, block.samples, width) for block in self.blocks])
        codes = {dimension: _numbered(values)[rows] for dimension, values in self.values.items()}
        noise = max(_noise(block.samples) for block in self.blocks)
        return Table(codes, micros[rows], impressions[rows], noise)


def read_detail(session: Session, accounts: Sequence[Compared], app_id: str | None) -> Detail:
    by_samples = defaultdict(list)
    for account in accounts:
        by_samples[account.samples].append(account.publisher_id)
    detail = Detail({dimension: [] for dimension in DIMENSIONS}, [])
    for samples, publisher_ids in by_samples.items():
        for rows in _read_rows(session, samples, publisher_ids, app_id):
            start = len(detail.values["publisher_id"])
            for index, dimension in enumerate(DIMENSIONS):
                detail.values[dimension] += [row[index] for row in rows]
            sums = np.array([row[len(DIMENSIONS) :] for row in rows], dtype=np.int64)
            micros, impressions = np.hsplit(sums, 2)
            detail.blocks.append(Block(samples, slice(start, start + len(rows)), micros, impressions))
    return detail


def _read_rows(session: Session, samples: Samples, publisher_ids: list[str], app_id: str | None) -> list[list[tuple]]:
    """For each account that has rows: the dimensions, then each sample's micros, then each sample's impressions."""
    every_sample = [*samples.earlier, samples.own]
    sums = [
        f"cast(coalesce(sum(case when {_is_one_of(days)} then {measure} end), 0) as bigint)"
        for measure in ("estimated_earnings_micros", "impressions")
        for days in every_sample
    ]
    every_day = [day for days in every_sample for day in days]
    conditions = [_is_one_of(every_day), f"publisher_id in ({placeholders(publisher_ids)})"]
    values = list(publisher_ids)
    if app_id:
        conditions.append("(app_id = %s or app_id is null)")
        values.append(app_id)
    by = ", ".join(DIMENSIONS)
    session.execute(
        f"select {by}, {', '.join(sums)} from {mart('detail')} where {' and '.join(conditions)}"
        f" group by {by} order by {by}",
        *values,
    )
    by_account = defaultdict(list)
    for row in session.cursor.fetchall():
        by_account[row[0]].append(row)
    return list(by_account.values())


def _is_one_of(days: Sequence[date]) -> str:
    """The outer bounds let a database skip the rest of a long history."""
    within = " or ".join(f"date_day between '{run.first}' and '{run.last}'" for run in runs(days))
    return f"date_day between '{min(days)}' and '{max(days)}' and ({within})"


def _figure(block: Block, sums: Integers, rows: Rows) -> Figure:
    *earlier, own = sums[rows[block.rows]].sum(axis=0).tolist()
    return block.samples.figure(earlier, own)


def _widened(sums: Integers, samples: Samples, width: int) -> Floats:
    """A week that an account lacks, and others have, counts as one of its usual weeks."""
    earlier = sums[:, :-1] * float(samples.scale)
    lacking = [np.median(earlier, axis=1)] * (width - len(samples.earlier))
    return np.column_stack([*lacking, earlier, sums[:, -1]])


def _noise(samples: Samples) -> float:
    """The variance of a change, as a share of that of a day against its norm."""
    return max(LEAST_PERIOD_NOISE, (1 / len(samples.own) + 1 / len(samples.earlier[0])) / 2)


def _numbered(values: list[str | None]) -> Integers:
    numbers: dict[str | None, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.int64)
