"""Checks whether AdMob's rows add up to its own totals, and whether it says the same when it is asked twice."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from admob_pipeline.doctor.findings import Finding, Verdict, counted
from admob_pipeline.doctor.reader import AccountReader, Reading, Row
from source_admob.config import METRICS
from source_admob.probe import EARNINGS, TRANSIENT, AdmobError, Query, Report, Shortfall

MOST_DAYS = 7
MOST_ROWS = 20_000  # Fewer days are compared if they would hold more.
# AdMob may leave out the rows that have no value for these.
OPTIONAL_DIMENSIONS = ("APP_VERSION_NAME", "MOBILE_OS_VERSION", "GMA_SDK_VERSION", "SERVING_RESTRICTION")


@dataclass(frozen=True)
class Comparison:
    """Each day's rows beside its total, as the connector compares them."""

    days: list[Shortfall]

    @classmethod
    def of(cls, detail: Reading, totals: Reading) -> "Comparison":
        if detail.is_cut:
            raise AdmobError("The report has more rows than one reply holds.")
        rows: dict[date, list[Row]] = defaultdict(list)
        for row in detail.rows:
            rows[row.day].append(row)
        total_of = {row.day: _sums([row]) for row in totals.rows if row.earnings or row.impressions}
        return cls([Shortfall(total_of.get(day, {}), _sums(rows[day]), len(rows[day])) for day in {*total_of, *rows}])

    @property
    def gaps(self) -> list[int]:
        """The micros that each day's rows lack of its total, if more than rounding. An excess is negative."""
        return [day.micros for day in self.days if not day.is_rounding]

    @property
    def has_money(self) -> bool:
        return bool(self._total or self.gaps)

    @property
    def missing_percent(self) -> float:
        return self._percent(sum(gap for gap in self.gaps if gap > 0))

    @property
    def excess_percent(self) -> float:
        return self._percent(sum(-gap for gap in self.gaps if gap < 0))

    @property
    def _total(self) -> int:
        return sum(abs(day.total.get(EARNINGS, 0)) for day in self.days)

    def _percent(self, micros: int) -> float:
        """To three digits, which is too few to work an amount out from."""
        return float(f"{100 * micros / (self._total or micros):.3g}") if micros else 0.0


def check_report(reader: AccountReader, stream: str, first: Reading) -> Iterator[Finding]:
    """Reads a settled day of a built-in report again, with the days before it, and compares them with their totals."""
    scope = ""
    if first.is_cut:
        first, scope = _one_app_of(reader, first), " One app was compared, since a whole day doesn't fit in one reply."
    day_count = min(MOST_DAYS, max(1, MOST_ROWS // max(1, len(first.rows))))
    query = replace(first.query, first_day=first.query.last_day - timedelta(day_count - 1))
    second = reader.ask(query)
    totals = reader.ask(replace(query, report=query.report.by([])))
    comparison = Comparison.of(second, totals)
    if not comparison.has_money:
        yield Finding(
            "adds_up", Verdict.UNKNOWN, f"{stream} has no revenue on recent settled days.", {"stream": stream}
        )
        return
    finding = judge_sum(stream, comparison, reader.config["max_total_difference_percent"])
    yield replace(finding, text=finding.text + scope)
    yield _compare_readings(stream, first, second)
    if comparison.missing_percent:
        yield _find_losing_dimensions(reader, stream, query, totals)


def check_optional_dimension(reader: AccountReader, name: str, day: date) -> Iterator[Finding]:
    """Earnings by version or by serving restriction, which a custom report may ask for."""
    query = Query(reader.reports["mediation_reports"], day, day)
    totals = reader.ask_once(_earnings_by(query, []))
    try:
        comparison = Comparison.of(reader.ask(_earnings_by(query, [name])), totals)
    except AdmobError as error:
        if error.failure_type == TRANSIENT:
            raise
        figures = {"dimension": name, "is_answered": False}
        yield Finding("earnings_by", Verdict.NOTE, f"AdMob doesn't give earnings by {name}.", figures, str(error))
        return
    if not comparison.has_money:
        text = f"AdMob accepts earnings by {name}, but there are none to compare."
        yield Finding("earnings_by", Verdict.UNKNOWN, text, {"dimension": name, "is_answered": True})
        return
    text = f"Earnings by {name} {_in_words(comparison)}."
    figures = {"dimension": name, "is_answered": True, **_shares(comparison)}
    yield Finding("earnings_by", Verdict.NOTE if comparison.gaps else Verdict.OK, text, figures)


def check_yesterday(reader: AccountReader) -> Iterator[Finding]:
    """Whether the rows lag behind the totals."""
    report, yesterday = reader.reports["mediation_reports"], reader.today - timedelta(1)
    query = Query(report, yesterday, yesterday)
    detail = reader.ask(_earnings_by(query, [dimension.name for dimension in report.dimensions]))
    comparison = Comparison.of(detail, reader.ask(_earnings_by(query, [])))
    if not comparison.has_money:
        yield Finding("yesterday", Verdict.UNKNOWN, "Yesterday has no revenue yet.")
        return
    text = f"Yesterday's rows of mediation_reports {_in_words(comparison)}."
    yield Finding("yesterday", Verdict.NOTE if comparison.gaps else Verdict.OK, text, _shares(comparison))


def judge_sum(stream: str, comparison: Comparison, accepted_percent: float) -> Finding:
    days, differing = len(comparison.days), len(comparison.gaps)
    figures = {"stream": stream, "days": days, "differing_days": differing, **_shares(comparison)}
    text = f"The rows of {stream} {_in_words(comparison)}, over {counted(days, 'settled day')}."
    if any(day.may_be_doubled(accepted_percent) for day in comparison.days):
        text += " A sync fails on rows that exceed their total by more than max_total_difference_percent."
        return Finding("adds_up", Verdict.PROBLEM, f"{text} Please report this.", figures)
    if any(day.remainder for day in comparison.days):
        text += " A sync sends the difference as a remainder row, so sums are right."
    return Finding("adds_up", Verdict.NOTE if differing else Verdict.OK, text, figures)


def _compare_readings(stream: str, first: Reading, second: Reading) -> Finding:
    before, after = Counter(first.rows), Counter(row for row in second.rows if row.day == first.query.last_day)
    differing, rows = max((before - after).total(), (after - before).total()), max(before.total(), after.total())
    figures = {"stream": stream, "rows": rows, "differing_rows": differing}
    if not rows:
        return Finding("two_readings", Verdict.UNKNOWN, f"{stream} had no rows to compare twice.", figures)
    if differing:
        text = f"Two readings of a settled day of {stream} differ in {differing:,} of {counted(rows, 'row')}."
        return Finding("two_readings", Verdict.NOTE, text, figures)
    return Finding("two_readings", Verdict.OK, f"Two readings of a settled day of {stream} agree.", figures)


def _find_losing_dimensions(reader: AccountReader, stream: str, query: Query, totals: Reading) -> Finding:
    """Asks for the same days by one dimension at a time."""
    lost: dict[str, float] = {}
    for dimension in query.report.dimensions:
        if dimension.name == "DATE":
            continue
        comparison = Comparison.of(reader.ask_once(_earnings_by(query, [dimension.name])), totals)
        # AD_UNIT brings APP, and so loses whatever APP does.
        if comparison.missing_percent > lost.get(dimension.brings or "", 0):
            lost[dimension.name] = comparison.missing_percent
    if lost:
        text = f"{stream} loses money by {', '.join(f'{name} ({percent:g}%)' for name, percent in lost.items())}."
    else:
        text = f"No dimension of {stream} loses money by itself: only their combination does."
    return Finding("losing_dimensions", Verdict.NOTE, text, {"stream": stream, "missing_percent": lost})


def _one_app_of(reader: AccountReader, cut: Reading) -> Reading:
    """The same day for an app of middling size."""
    apps = [app_id for app_id, _ in Counter(row.app_id for row in cut.rows).most_common() if app_id]
    return reader.ask(replace(cut.query, report=cut.query.report.only("APP", [apps[len(apps) // 2]])))


def earnings_only(report: Report) -> Report:
    return replace(report, metrics=(METRICS["ESTIMATED_EARNINGS"],))


def _earnings_by(query: Query, dimensions: list[str]) -> Query:
    return replace(query, report=earnings_only(query.report).by(dimensions))


def _shares(comparison: Comparison) -> dict[str, float]:
    return {"missing_percent": comparison.missing_percent, "excess_percent": comparison.excess_percent}


def _in_words(comparison: Comparison) -> str:
    lack = f"lack {comparison.missing_percent:g}% of AdMob's total"
    exceed = f"exceed AdMob's total by {comparison.excess_percent:g}%"
    if comparison.missing_percent and comparison.excess_percent:
        return f"{lack} on some days, and {exceed} on others"
    if comparison.gaps:
        return lack if comparison.missing_percent else exceed
    return "add up to AdMob's total"


def _sums(rows: list[Row]) -> dict[str, int]:
    return {EARNINGS: sum(row.earnings for row in rows), "impressions": sum(row.impressions for row in rows)}
