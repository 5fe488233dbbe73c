"""A tiny AdMob that answers in memory. Its detail may lag, fall short or run over, and it may fail or lie."""

import json
from collections import Counter
from datetime import timedelta

from source_admob.errors import TRANSIENT, RequestFailedError, TooLargeError

DIMENSIONS = ["APP", "COUNTRY"]
APPS = [f"app~{number}" for number in range(4)]
RATES = {"USD": 1, "EUR": 2}


class Admob:
    """A key is an account and a day."""

    def __init__(self, draw, row_cap):
        self.draw, self.row_cap = draw, row_cap
        self.facts = {}  # For each key, {(app, country): micros}.
        self.names = dict.fromkeys(APPS, "first")
        self.withheld = {}  # For each key, the rows that are in its total alone.
        self.lags_from = None  # From this day on there are totals, and no detail.
        self.over = {}  # For each key, the share by which each row exceeds the facts.
        self.forgotten = set()
        self.behave(0, 0)

    def behave(self, failing, lying):
        """The chances that a reply fails, and that it is valid but short or empty."""
        self.failing, self.lying = failing, lying
        self.lies = Counter()  # How many replies left out something of each key.
        self.false_totals = set()
        self.read = set()
        self.has_failed = self.has_split = False

    def new_day(self, most_rows, unit):
        rows = [(app, country) for app in APPS for country in ("US", "DE", None)]
        chosen = self.draw.sample(rows, self.draw.randint(0, most_rows))
        return {row: self.draw.randint(3 * unit, 9 * unit) for row in chosen}

    def total(self, key):
        return sum(self.facts[key].values())

    def detail(self, key):
        if key in self.forgotten or (self.lags_from and key[1] >= self.lags_from):
            return {}
        withheld, scale = self.withheld.get(key, ()), 1 + self.over.get(key, 0)
        return {row: round(micros * scale) for row, micros in self.facts.get(key, {}).items() if row not in withheld}

    def answer(self, asked, can_shrink):
        """The body of a report."""
        self.has_split |= bool(asked["filters"])
        if self.draw.random() < self.failing:
            self.has_failed = True
            raise TooLargeError if can_shrink and self.draw.random() < 0.5 else RequestFailedError("gave up", TRANSIENT)
        names = [name for name in DIMENSIONS if name in asked["dimensions"]]
        rows = self._rows(asked, names)
        self.draw.shuffle(rows)
        kept = self.row_cap
        if self.draw.random() < self.lying:
            kept = self.draw.choice([0, self.draw.randint(0, min(kept, len(rows)))])
            left_out = {key for key, _ in rows[kept:]}
            self.lies.update(left_out)
            if not names:
                self.false_totals |= left_out
        return json.dumps([{"header": {}}, *({"row": row} for _, row in rows[:kept]), {"footer": {}}]).encode()

    def _rows(self, asked, names):
        filters = {item["dimension"]: item["matchesAny"]["values"] for item in asked["filters"]}
        first_day, rate = asked["first_day"], RATES[asked["currency_code"] or "USD"]
        account, sums = asked["publisher_id"], Counter()
        for number in range((asked["last_day"] - first_day).days + 1):
            key = account, first_day + timedelta(number)
            if names:
                self.read.add(key)
            # A report by app alone lists the apps that have no detail too.
            facts = self.detail(key) if "COUNTRY" in names or key in self.forgotten else self.facts.get(key, {})
            for row, micros in facts.items():
                values = dict(zip(DIMENSIONS, row, strict=True))
                if all(values[name] in allowed for name, allowed in filters.items()):
                    sums[key, *(values[name] for name in names)] += micros * rate
        return [(key, self._row(key[1], names, values, micros)) for (key, *values), micros in sums.items()]

    def _row(self, day, names, values, micros):
        cells = {name: {"value": value} if value else {} for name, value in zip(names, values, strict=True)}
        if "APP" in cells:
            cells["APP"]["displayLabel"] = self.names[cells["APP"]["value"]]
        cells["DATE"] = {"value": str(day).replace("-", "")}
        return {"dimensionValues": cells, "metricValues": {"ESTIMATED_EARNINGS": {"microsValue": micros}}}
