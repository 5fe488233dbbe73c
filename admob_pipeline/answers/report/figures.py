"""A row's figures: ratios worked out from integer sums, and each figure's change from the period before."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from admob_pipeline.answers.report.answer import Kind, Row
from admob_pipeline.answers.report.question import RATIOS
from admob_pipeline.common.money import exact
from source_admob.config import METRICS

Sums = Mapping[str, float]  # By the connector's column. Money is in micros.


def summed_column(metric: str) -> str:
    return METRICS[metric].micros_column or METRICS[metric].column


def metric_columns(metric: str, *, compares: bool) -> dict[str, Kind]:
    name, kind = METRICS[metric].column, _kind(metric)
    columns = {}
    for column in (name, f"previous_{name}", f"{name}_change") if compares else (name,):
        columns[column] = kind
        if kind is Kind.MONEY:
            columns[f"{column}_micros"] = Kind.MICROS
    if compares:
        columns[f"{name}_change_percent"] = Kind.PERCENT
    return columns


def figures(metrics: Sequence[str], sums: Sums, previous_sums: Sums | None) -> Row:
    """Values for the columns of `metric_columns`."""
    row: Row = {}
    for metric in metrics:
        name, value = METRICS[metric].column, _value(metric, sums)
        values = {name: value}
        if previous_sums is not None:
            previous = _value(metric, previous_sums)
            change = None if value is None or previous is None else value - previous
            values |= {f"previous_{name}": previous, f"{name}_change": change}
            row[f"{name}_change_percent"] = 100 * change / previous if previous and change is not None else None
        for column, figure in values.items():
            if METRICS[metric].micros_column:
                row[column] = None if figure is None else exact(int(figure))
                row[f"{column}_micros"] = figure
            else:
                row[column] = figure
    return row


def _value(metric: str, sums: Sums) -> float | None:
    if metric not in RATIOS:
        return sums.get(summed_column(metric), 0 if METRICS[metric].adds_up else None)
    ratio = RATIOS[metric]
    above, below = ratio.times * sums.get(summed_column(ratio.above), 0), sums.get(summed_column(ratio.below))
    if not below:
        return None
    return round(Fraction(int(above), int(below))) if METRICS[metric].micros_column else above / below


def _kind(metric: str) -> Kind:
    if METRICS[metric].micros_column:
        return Kind.MONEY
    if METRICS[metric].adds_up:
        return Kind.COUNT
    return Kind.FRACTION if metric in RATIOS else Kind.SECONDS
