"""`rate_change`: a match or show rate fell, or a CTR jumped."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from statistics import median

from admob_pipeline.answers.alerts.alert import URGENT_FOR, Alert
from admob_pipeline.answers.falls import Fall, Falls, describe_days
from admob_pipeline.answers.studio import AccountDay, Studio
from admob_pipeline.marts.names import Names
from admob_pipeline.marts.norms import Norm

LEAST_COUNT = 1000  # of a rate's denominator
LEAST_DEVIATIONS = 5  # from the count that the usual rate would give, were it left to chance
LEAST_SWINGS = 8  # A change must be this many times the rate's median distance from its norm on other days.
MOST_EXTRA_UNATTRIBUTED = 0.03  # of the account's revenue. With more, apps lack impressions and clicks too.


@dataclass(frozen=True)
class Rate:
    name: str
    numerator: str  # Both are fields of `Norm`.
    denominator: str
    factor: float  # It alerts at this multiple of its norm, or beyond.
    advice: str

    def counts(self, row: Norm, prefix: str = "") -> tuple[int, int]:
        return getattr(row, prefix + self.numerator), getattr(row, prefix + self.denominator)


RATES = (
    Rate("match rate", "matched_requests", "ad_requests", 0.83, "Look for a limit on ad serving, or a changed floor."),
    Rate(
        "show rate", "impressions", "matched_requests", 0.83, "Look for a release that loads ads and doesn't show them."
    ),
    Rate("CTR", "clicks", "impressions", 1.5, "Accidental or invalid clicks can get an account limited."),
)


def rate_changes(studio: Studio, names: Names) -> Iterator[Alert]:
    for rate in RATES:
        for fall in Falls(studio, _RateMeasure(rate, studio)).standing():
            last_day = studio.last_days[fall.publisher_id] if fall.publisher_id else max(studio.last_days.values())
            yield Alert(
                "rate_change",
                _message(rate, fall, names),
                key=f"rate_change/{rate.name}/{fall.key}",
                is_urgent=last_day - fall.days[0] < URGENT_FOR,
                day=fall.days[-1],
                publisher_id=fall.publisher_id,
                app_id=fall.app_id,
            )


class _RateMeasure:
    """A rate as a `Measure`. One whose rise is the trouble is turned upside down, so that it falls."""

    def __init__(self, rate: Rate, studio: Studio) -> None:
        self._rate, self._studio = rate, studio
        self._swings: dict[tuple[str, str | None], float] = {}
        self.threshold = 1 - min(rate.factor, 1 / rate.factor)

    def level(self, figures: AccountDay, row: Norm) -> float | None:
        counts = self._actual_and_expected(figures, row)
        if counts is None:
            return None
        actual, expected = counts
        return actual / expected if self._rate.factor < 1 else expected / max(actual, 1)

    def has_fallen(self, figures: AccountDay, row: Norm, beside: float) -> bool:
        level, counts = self.level(figures, row), self._actual_and_expected(figures, row)
        if level is None or counts is None or level >= (1 - self.threshold) * beside or not figures.matters(row):
            return False
        actual, expected = counts
        is_beyond_chance = abs(actual - expected) >= LEAST_DEVIATIONS * sqrt(max(actual, expected))
        return is_beyond_chance and abs(actual / expected - 1) >= LEAST_SWINGS * self._usual_swing(row)

    def _actual_and_expected(self, figures: AccountDay, row: Norm) -> tuple[int, float] | None:
        """The rate's numerator, and what the usual rate would have made it. None if the day can't be judged."""
        count, out_of = self._rate.counts(row)
        usual_count, usual_out_of = self._rate.counts(row, "usual_")
        most_unattributed = MOST_EXTRA_UNATTRIBUTED * figures.account.estimated_earnings_micros
        if not row.is_reliable or min(out_of, usual_out_of) < LEAST_COUNT:
            return None
        if abs(row.extra_unattributed_micros) > most_unattributed:
            return None
        return count, max(out_of * usual_count / usual_out_of, 1)

    def _usual_swing(self, row: Norm) -> float:
        """The rate's median distance from its norm, on the days when it is within the threshold."""
        subject = (row.publisher_id, row.app_id)
        if subject not in self._swings:
            distances = []
            for figures in self._studio.accounts[row.publisher_id].values():
                if (own := figures.row_of(row.app_id)) is None:
                    continue
                counts, level = self._actual_and_expected(figures, own), self.level(figures, own)
                if counts and level and level > 1 - self.threshold:
                    distances.append(abs(counts[0] / counts[1] - 1))
            self._swings[subject] = median(distances or [0])
        return self._swings[subject]


def _message(rate: Rate, fall: Fall, names: Names) -> str:
    def share(prefix: str = "") -> float:
        counts = [rate.counts(row, prefix) for row in fall.rows]
        return sum(count for count, _ in counts) / sum(out_of for _, out_of in counts)

    whose = f"of {names.app(fall.app_id)}" if fall.app_id else fall.across
    verb = "jumped" if rate.factor > 1 else "fell"
    return (
        f"The {rate.name} {whose} {verb} to {share():.1%} {describe_days(fall.days)},"
        f" against its usual {share('usual_'):.1%}. {rate.advice}"
    )
