"""A row's values as AdMob spells them. They are structs, made a column at a time, because dicts are slower."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from msgspec import Struct, defstruct

from admob_sandbox.fields import Metric


class Message(Struct, rename="camel", omit_defaults=True, gc=False):
    pass


class DimensionValue(Message):
    value: str | None = None
    display_label: str | None = None


class MetricValue(Message):
    integer_value: str | None = None
    micros_value: str | None = None
    double_value: float | None = None


class Row(Message):
    dimension_values: Any = None
    metric_values: Any = None


def metric_values(metric: Metric, sums: Iterable[int], divisors: Iterable[int]) -> Iterator[MetricValue | None]:
    """None where the metric is left out."""
    if metric.per is None:
        if metric.key == "microsValue":
            return (MetricValue(micros_value=str(micros)) for micros in sums)
        return map(MetricValue, map(str, sums))
    scale, pairs = metric.scale, zip(sums, divisors, strict=True)
    ratios = (amount * scale / divisor if divisor else metric.of_nothing for amount, divisor in pairs)
    if metric.key == "microsValue":
        return (None if ratio is None else MetricValue(micros_value=str(round(ratio))) for ratio in ratios)
    if metric.key == "integerValue":
        return (None if ratio is None else MetricValue(integer_value=str(round(ratio))) for ratio in ratios)
    return (None if ratio is None else _double(ratio) for ratio in ratios)


def _double(number: float) -> MetricValue:
    """A whole double is written as a JSON integer."""
    return MetricValue(double_value=number if number % 1 else int(number))


def value_maps(columns: Mapping[str, Iterable[Any]]) -> Iterator[Any]:
    """Columns turned into one JSON object for each row, without the values that are None."""
    return map(_map_type(tuple(columns)), *columns.values())


@cache
def _map_type(names: tuple[str, ...]) -> Any:
    return defstruct("ValueMap", [(name, Any, None) for name in names], omit_defaults=True, gc=False)
