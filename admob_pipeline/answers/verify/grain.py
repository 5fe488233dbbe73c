"""What one of an export's dates stands for: a day, a week or a month."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from admob_pipeline.common.periods import Period, Unit


@dataclass(frozen=True)
class Grain:
    unit: Unit
    first_weekday: int = 0  # Of a week. It differs between countries.

    def around(self, day: date) -> Period:
        return self.unit.around(day, self.first_weekday)

    def label(self, first: date) -> str:
        if self.unit is Unit.MONTH:
            return f"{first:%Y-%m}"
        return f"Week of {first}" if self.unit is Unit.WEEK else str(first)


def possible_grains(dates: Collection[date]) -> list[Grain]:
    """Those that the dates fit, finest first. The earliest may be where the export begins, inside its week or month."""
    later = sorted(set(dates))[1:] or list(dates)
    grains = [Grain(Unit.DAY)]
    if len({day.weekday() for day in later}) == 1:
        grains.append(Grain(Unit.WEEK, later[0].weekday()))
    if {day.day for day in later} == {1}:
        grains.append(Grain(Unit.MONTH))
    # Each date must have a week or a month to itself.
    return [grain for grain in grains if len({grain.around(day) for day in set(dates)}) == len(set(dates))]
