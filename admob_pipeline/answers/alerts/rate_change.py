"""`rate_change`: an app's match or show rate fell, or its CTR jumped."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from math import sqrt
from statistics import median

from admob_pipeline.answers.alerts.finding import Finding
from admob_pipeline.answers.alerts.spells import Spell, standing_spell
from admob_pipeline.marts.names import Names
from admob_pipeline.marts.norms import History, Norm

LEAST_SHARE_OF_ACCOUNT = 0.02
LEAST_COUNT = 1000  # of what a rate is a share of
LEAST_DEVIATIONS = 5  # from the count that the usual rate would give, were it left to chance
LEAST_TIMES_HABIT = 8  # times the app's median distance from its norm on other days
MOST_EXTRA_UNATTRIBUTED = 0.03  # of the account's revenue. With more, apps lack impressions and clicks too.

Counts = tuple[int, int]  # A rate's numerator and denominator.


@dataclass(frozen=True)
class Rate:
    name: str
    factor: float  # It alerts at this multiple of its norm, or beyond.
    counts: Callable[[Norm], Counts]
    usual_counts: Callable[[Norm], Counts]
    advice: str


RATES = (
    Rate(
        "match rate",
        0.83,
        lambda row: (row.matched_requests, row.ad_requests),
        lambda row: (row.usual_matched_requests, row.usual_ad_requests),
        "Look for a limit on ad serving, or a changed floor.",
    ),
    Rate(
        "show rate",
        0.83,
        lambda row: (row.impressions, row.matched_requests),
        lambda row: (row.usual_impressions, row.usual_matched_requests),
        "Look for a release that loads ads and doesn't show them.",
    ),
    Rate(
        "CTR",
        1.5,
        lambda row: (row.clicks, row.impressions),
        lambda row: (row.usual_clicks, row.usual_impressions),
        "Accidental or invalid clicks can get an account limited.",
    ),
)


def rate_changes(history: History, names: Names) -> Iterator[Finding]:
    """Apps whose rate changed on the same day share a finding, since they are likely to share a cause."""
    accounts = {row.date_day: row for row in history.account}
    judged = {
        app_id: [row for row in rows if _can_be_judged(row, accounts[row.date_day])]
        for app_id, rows in history.apps.items()
    }
    for rate in RATES:
        by_first_day: dict[date, dict[str, Spell]] = defaultdict(dict)
        for app_id, rows in judged.items():
            if spell := standing_spell(_changed_days(rate, rows), history.latest.date_day):
                by_first_day[spell.began][names.app(app_id)] = spell
        for began, spells in sorted(by_first_day.items()):
            sentences = [_sentence(rate, name, spell) for name, spell in sorted(spells.items())]
            key = f"rate_change/{history.publisher_id}/{rate.name}/{began}"
            is_urgent = any(spell.is_urgent for spell in spells.values())
            yield Finding("rate_change", " ".join([*sentences, rate.advice]), key, is_urgent)


def _can_be_judged(app: Norm, account: Norm) -> bool:
    extra_unattributed = app.unattributed_micros - app.usual_unattributed_micros
    return (
        app.is_reliable
        and app.usual_earnings_micros >= LEAST_SHARE_OF_ACCOUNT * account.usual_earnings_micros
        and extra_unattributed <= MOST_EXTRA_UNATTRIBUTED * account.estimated_earnings_micros
    )


def _changed_days(rate: Rate, rows: list[Norm]) -> list[Norm]:
    """A rate that swings widely by habit must move further."""
    beyond, other_distances = [], []
    for row in rows:
        count, out_of = rate.counts(row)
        usual_count, usual_out_of = rate.usual_counts(row)
        if min(out_of, usual_out_of) < LEAST_COUNT:
            continue
        expected = max(out_of * usual_count / usual_out_of, 1)
        distance = abs(count / expected - 1)
        is_beyond = count >= rate.factor * expected if rate.factor > 1 else count <= rate.factor * expected
        if is_beyond and abs(count - expected) >= LEAST_DEVIATIONS * sqrt(max(count, expected)):
            beyond.append((row, distance))
        else:
            other_distances.append(distance)
    least = LEAST_TIMES_HABIT * median(other_distances or [0])
    return [row for row, distance in beyond if distance >= least]


def _sentence(rate: Rate, name: str, spell: Spell) -> str:
    def share(counts: Callable[[Norm], Counts]) -> float:
        return sum(counts(row)[0] for row in spell.rows) / sum(counts(row)[1] for row in spell.rows)

    verb = "jumped" if rate.factor > 1 else "fell"
    return (
        f"The {rate.name} of {name} {verb} to {share(rate.counts):.1%} {spell.when},"
        f" against its usual {share(rate.usual_counts):.1%}."
    )
