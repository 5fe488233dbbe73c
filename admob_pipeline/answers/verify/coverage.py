"""Works out which days an export covers, and which of them can be compared."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from admob_pipeline.answers.verify.export import Grain
from admob_pipeline.answers.verify.scope import Options
from admob_pipeline.answers.verify.sums import ByApp, Stored, Sum, agrees, allowance, total
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import DAY, Period, Unit, spans
from admob_pipeline.marts.days import Days

# A part of a week or month is inferred from its amount only if the chance that a wrong amount fits too is under this.
MOST_CHANCE = Decimal("0.01")


def widest_period(dates: Collection[date], grain: Grain | None, options: Options, *, has_rows: bool) -> Period:
    """From the options, or else from the start of the file's first day, week or month to the end of its last."""
    first, last = options.first, options.last
    if grain and dates:
        opening, closing = grain.around(min(dates)), grain.around(max(dates))
        # The options may choose a part of a longer file. A week or month that they cut can't be compared.
        if first and first > opening.last:
            first = grain.around(first - DAY).last + DAY
        if last and last < closing.first:
            last = grain.around(last + DAY).first - DAY
        first, last = first or opening.first, last or closing.last
    if not (first and last):
        lack = "no date column" if has_rows else "no rows"
        raise AdmobError(f"The file has {lack}, so it doesn't say its period. Add --month, or --from and --to.")
    return Period(first, last)


@dataclass(frozen=True)
class Trimmer:
    """An export by week or month can begin or end inside one, and then only its amounts say on which day."""

    grain: Grain
    in_file: Mapping[date | None, ByApp]  # By the first day of each week or month.
    stored: Stored
    days: Days
    step: Decimal

    def trim(self, period: Period, options: Options, notes: list[str]) -> Period:
        opening, closing = self.grain.around(period.first), self.grain.around(period.last)
        firsts = [period.first] if options.first else opening.days()
        lasts = [period.last] if options.last else closing.days()[::-1]
        if opening == closing:
            start = end = self._fitting(opening, firsts, lasts)
        else:
            start = self._fitting(opening, firsts, [opening.last])
            end = self._fitting(closing, [closing.first], lasts)
        trimmed = Period(start.first if start else period.first, end.last if end else period.last)
        if trimmed != period:
            notes.append(f"The file doesn't say on which days it begins and ends. Its amounts fit {trimmed}.")
        latest = max(self.days, default=trimmed.last)
        if closing.first <= latest < trimmed.last and self.days[latest].is_arriving:
            return Period(trimmed.first, latest)  # The rest of this week or month is yet to come.
        return trimmed

    def _fitting(self, span: Period, firsts: Sequence[date], lasts: Sequence[date]) -> Period | None:
        """The longest part of a week or month on which the marts agree with the file's amount for it."""
        in_file = total(self.in_file.get(span.first, {}).values())
        daily = {day: self._stored_on(day) for day in span.days() if day in self.days and self.days[day].is_complete}
        candidates = [Period(first, last) for first in firsts for last in lasts if first <= last]
        for candidate in candidates:
            if all(day in daily for day in candidate.days()):
                stored = total(daily[day] for day in candidate.days())
                if agrees(in_file, stored, self.step):
                    fitting_amounts = len(candidates) * 2 * allowance(in_file, stored, self.step)
                    if candidate != candidates[0] and fitting_amounts > MOST_CHANCE * total(daily.values()).amount:
                        raise AdmobError(
                            f"The file may hold only a part of the {self.grain.unit} from {span.first}. Give its"
                            " period with --from and --to."
                        )
                    return candidate
        return None

    def _stored_on(self, day: date) -> Sum:
        return total(self.stored.earnings.get(day, {}).values()) + self.stored.no_app.get(day, Sum())


def comparable_days(
    period: Period, grain: Grain | None, account: str, days: Days, notes: list[str]
) -> dict[date | None, list[date]]:
    """The days of each of the file's figures, by the first day of its day, week or month.

    A figure is left out if one of its days was still arriving.
    """
    if missing := {day for day in period.days() if day not in days or not days[day].is_complete}:
        choice = ", or choose other days with --from and --to" if grain else ""
        raise AdmobError(
            f"The marts lack {spans(missing)} for {account}. Run `admob sync`, with an earlier start_date if need be"
            f"{choice}."
        )
    groups = defaultdict(list)
    for day in period.days():
        groups[grain.around(day).first if grain else None].append(day)
    arriving = {day for day in period.days() if days[day].is_arriving}
    comparable = {start: group for start, group in groups.items() if arriving.isdisjoint(group)}
    if not comparable:
        raise AdmobError(f"{spans(arriving)} was still arriving at the last sync. Export earlier days, or sync.")
    if arriving:
        left_out = {day for start, group in groups.items() if start not in comparable for day in group}
        which = "which" if grain and grain.unit is Unit.DAY else "part of which"
        notes.append(f"Left out {spans(left_out)}, {which} was still arriving at the last sync.")
    return comparable
