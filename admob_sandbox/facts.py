"""The table of facts that every report sums. A day is made when it is asked for, and is the same every time."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from math import ceil
from operator import mul
from random import Random
from zoneinfo import ZoneInfo

from admob_sandbox.account import Account
from admob_sandbox.gaps import Gaps
from admob_sandbox.inventory import ad_units
from admob_sandbox.slots import Slot, ad_slots, campaign_slots
from admob_sandbox.swings import Incident, factors

# A column has one number for each slot. `present` is 1 where the slot has a fact that day; elsewhere all are 0.
Columns = dict[str, Sequence[int]]
Restatements = tuple[tuple[float, float], ...]

WEEKLY_RHYTHM = (0.93, 0.91, 0.93, 0.96, 1.03, 1.15, 1.12)  # from Monday
SHARE_OF_TODAY = 0.4
SHARE_IN_INCIDENT = 0.08
CACHED_FACTS = 1_000_000
MOST_CACHED_DAYS = 400
NOISE_OFFSETS = 5000


class Table:
    """One kind of fact for one account: its slots, and their numbers on any day."""

    def __init__(self, slots: Sequence[Slot], key: str, measure: Callable[..., Columns]) -> None:
        self.slots = slots
        self._key = key
        self._measure = measure
        random = Random(key)
        self._noise = [random.random() for _ in range(len(slots) + NOISE_OFFSETS)]
        cached_days = max(1, min(MOST_CACHED_DAYS, CACHED_FACTS // (len(slots) + 1)))
        self.columns = lru_cache(cached_days)(self._columns)

    def _columns(
        self,
        day: date,
        share: float,
        has_incident: bool,
        restatements: Restatements,
        hidden_apps: frozenset[int],
        is_noisy: bool,
        planted: tuple[Incident, ...],
    ) -> Columns:
        random, slots = Random(f"{self._key}/{day}"), self.slots

        def noise() -> list[float]:
            """A number from 0 to 1 for each slot. Slicing one list is far quicker than drawing them."""
            offset = random.randrange(NOISE_OFFSETS)
            return self._noise[offset : offset + len(slots)]

        level = share * WEEKLY_RHYTHM[day.weekday()] * random.uniform(0.97, 1.03)
        volumes = [slot.volume * level * (0.9 + 0.2 * luck) for slot, luck in zip(slots, noise(), strict=True)]
        if has_incident:
            volumes = [
                volume * SHARE_IN_INCIDENT if slot.app_rank == 0 else volume
                for slot, volume in zip(slots, volumes, strict=True)
            ]
        if is_noisy or planted:
            of_volume, of_price = factors(slots, self._key, day, is_noisy, planted)
            columns = self._measure(slots, list(map(mul, volumes, of_volume)), noise)
            columns["micros"] = list(map(round, map(mul, columns["micros"], of_price)))
        else:
            columns = self._measure(slots, volumes, noise)
        present = [int(slot.is_constant or luck > 0.03) for slot, luck in zip(slots, noise(), strict=True)]
        for scale, remove in restatements:
            columns["micros"] = [round(micros * scale) for micros in columns["micros"]]
            rows = sorted({slot.row for slot, here in zip(slots, present, strict=True) if here})
            withdrawn = set(random.sample(rows, ceil(remove * len(rows))))
            present = [0 if slot.row in withdrawn else here for slot, here in zip(slots, present, strict=True)]
        if hidden_apps:
            present = [0 if slot.app_rank in hidden_apps else here for slot, here in zip(slots, present, strict=True)]
        packed: Columns = {name: array("q", list(map(mul, column, present))) for name, column in columns.items()}
        return packed | {"present": array("b", present)}


def _shown(slots: Sequence[Slot], impressions: list[int], noise: Callable[[], list[float]]) -> Columns:
    return {
        "impressions": impressions,
        "clicks": [
            int(n * s.click_rate * (0.7 + 0.6 * r)) for s, n, r in zip(slots, impressions, noise(), strict=True)
        ],
        "micros": [int(n * s.price * (0.93 + 0.14 * r)) for s, n, r in zip(slots, impressions, noise(), strict=True)],
    }


def _measure_ads(slots: Sequence[Slot], volumes: list[float], noise: Callable[[], list[float]]) -> Columns:
    matched = list(map(int, volumes))
    # An ad can be shown the day after it was matched, so now and then impressions pass matched requests.
    impressions = [int(n * (0.8 + 0.23 * r)) for n, r in zip(matched, noise(), strict=True)]
    requests = [2 + int(n * (1.05 + 0.2 * r)) for n, r in zip(matched, noise(), strict=True)]
    return _shown(slots, impressions, noise) | {
        "matched": matched,
        "requests": requests,
        # An ad source also sees the requests that another source went on to fill.
        "source_requests": [n + n // 2 for n in requests],
        "load_milliseconds": [int(n * (400 + 1400 * r)) for n, r in zip(matched, noise(), strict=True)],
    }


def _measure_campaigns(slots: Sequence[Slot], volumes: list[float], noise: Callable[[], list[float]]) -> Columns:
    columns = _shown(slots, list(map(int, volumes)), noise)
    return columns | {
        "installs": [int(n * (0.1 + 0.1 * r)) for n, r in zip(columns["clicks"], noise(), strict=True)],
        "interactions": [n + n // 3 for n in columns["clicks"]],
    }


class Studio:
    """An account with its inventory and its facts."""

    def __init__(self, account: Account, seed: int, clock: Callable[[], datetime]) -> None:
        self.set_account(account)
        self.gaps = Gaps()
        self.restatements: dict[date, Restatements] = {}
        self.planted: dict[date, tuple[Incident, ...]] = {}
        self.hidden_apps: frozenset[int] = frozenset()  # by rank
        self.details_from = self.totals_from = date.min  # Reports leave out earlier days, though the facts stay.
        self.days_served: int | None = None  # Reports have only this many days, up to today.
        self._key = f"{seed}/{account.publisher_id}"
        self._clock = clock
        self.incident_days = [self.today() - timedelta(days) for days in (12, 11) if account.has_incident]

    def set_account(self, account: Account) -> None:
        """The facts are made again when next asked for. A new name or currency leaves the traffic as it was."""
        self.account = account
        self.units = ad_units(account)
        self._ads: Table | None = None
        self._campaigns: Table | None = None

    def today(self) -> date:
        return self._clock().astimezone(ZoneInfo(self.account.time_zone)).date()

    def fingerprint(self) -> str:
        """Everything that a report's rows depend on."""
        changes = (self.restatements, self.planted, sorted(self.hidden_apps))
        left_out = (self.details_from, self.totals_from, self.days_served, self.gaps)
        return repr((self._key, self.account, self.today(), self.incident_days, changes, left_out))

    def days(self, start: date | None, end: date | None) -> Iterator[date]:
        """The days of a range that have facts."""
        today = self.today()
        first = max(start or date.min, today - timedelta(self.account.history_days))
        return (first + timedelta(days) for days in range((min(end or today, today) - first).days + 1))

    def table(self, report: str) -> Table:
        if report == "campaign":
            self._campaigns = self._campaigns or self._new_campaign_table()
            return self._campaigns
        self._ads = self._ads or self._new_ad_table()
        return self._ads

    def columns(self, report: str, day: date) -> Columns:
        is_ads = report != "campaign"
        return self.table(report).columns(
            day,
            share=SHARE_OF_TODAY if day == self.today() else 1.0,
            has_incident=day in self.incident_days,
            restatements=self.restatements.get(day, ()),
            hidden_apps=self.hidden_apps,
            is_noisy=is_ads and self.account.is_noisy,
            planted=self.planted.get(day, ()) if is_ads else (),
        )

    def _new_ad_table(self) -> Table:
        return Table(ad_slots(self.account, self.units, Random(self._key)), f"{self._key}/ads", _measure_ads)

    def _new_campaign_table(self) -> Table:
        return Table(campaign_slots(self.account, Random(self._key)), f"{self._key}/campaigns", _measure_campaigns)
