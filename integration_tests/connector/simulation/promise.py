"""Checks a simulated table against the facts. It excuses only the limits that docs/admob.md states."""

from collections import Counter
from datetime import date, timedelta
from math import ceil

from integration_tests.connector.simulation.admob import RATES
from integration_tests.connector.simulation.destination import key_of

YOUNG_DAYS, OLD_DAYS = 3, 60


def alive(rows):
    return [row for row in rows if not row.get("_ab_cdc_deleted_at")]


def days_named(problem):
    """The summary names only the first runs of days."""
    runs = [run.split(" to ") for run in problem["days"].split(", ") if run[:1].isdigit()]
    ends = [(date.fromisoformat(run[0]), date.fromisoformat(run[-1])) for run in runs]
    return [first + timedelta(number) for first, last in ends for number in range((last - first).days + 1)]


class Promise:
    def __init__(self, history):
        self.history, self.admob, self.config, self.seen = history, history.admob, history.config, history.seen
        self.changed_unseen = set()  # Days whose rows may have changed while their totals didn't.
        self.ahead_of_state = {}  # Days with rows that no saved state knows of, and what AdMob then said of them.
        self.from_before_wipe = {}  # Days with rows from before a wipe, and those rows.
        self.spoiled = set()  # Days of either kind that then shrank, which is a stated limit.
        self.had_rows = set()

    def age(self, key):
        return (self.history.today - key[1]).days

    def in_range(self):
        start, end = self.config["start_date"], self.config["end_date"] or "9"
        return {key for key in self.admob.facts if start <= str(key[1]) <= end}

    # What the state doesn't know

    def note_sync(self, output):
        """Before its output is loaded."""
        self.changed_unseen |= self.admob.lies.keys()
        self.had_rows |= {key for key, facts in self.admob.facts.items() if facts}
        self.spoiled |= {key for key, said in self.ahead_of_state.items() if said != self._what_admob_says(key)}
        for receipt in output.records("report_days"):
            key, places = key_of(receipt), receipt["row_count"]
            if key in self.from_before_wipe and places is not None:
                highest = max(row.get("day_row_number") or 0 for row in self.from_before_wipe[key])
                if highest > places + max(1, ceil(places / 10)):
                    self.spoiled.add(key)

    def note_load(self, ahead_of_state):
        for key in ahead_of_state:
            self.ahead_of_state[key] = self._what_admob_says(key)
            self.seen["days_ahead_of_state"] += 1
            if self.admob.lies[key]:
                self.spoiled.add(key)
        by_id = self.history.destination.by_id
        kept = {
            key: [row for row in rows if by_id.get(row["id"]) is row] for key, rows in self.from_before_wipe.items()
        }
        self.from_before_wipe = {key: rows for key, rows in kept.items() if rows}

    def note_wipe(self):
        self.from_before_wipe = {
            key: alive(rows) for key, rows in self.history.destination.days().items() if alive(rows)
        }

    def note_clear(self):
        self.ahead_of_state, self.from_before_wipe, self.spoiled = {}, {}, set()

    def _what_admob_says(self, key):
        said = self.admob.detail(key), self.admob.total(key), dict(self.admob.names)
        return *said, self.config["currency_code"], self.admob.lies[key]

    # After a sync that exits 0

    def check_sums(self, output):
        table, currency = self.history.destination.days(), self.config["currency_code"]
        receipts = {key_of(receipt): receipt for receipt in output.records("report_days")}
        unknown_to_state = self.spoiled | self.ahead_of_state.keys() | self.from_before_wipe.keys()
        for key in table.keys() - unknown_to_state:
            assert {row["currency_code"] for row in alive(table[key])} <= {currency}, f"{key} has another currency"
        for key in sorted(self.in_range()):
            total = self.admob.total(key) * RATES[currency]
            rows, receipt = table[key], receipts.get(key)
            if sum(row["estimated_earnings_micros"] for row in rows) != total:
                self.seen[f"days_excused_{self._excuse(key, rows, receipt)}"] += 1
                continue
            remainder = sum(row["estimated_earnings_micros"] for row in rows if row.get("is_remainder"))
            self.seen.update(
                days_exact=1, days_exact_with_a_remainder=remainder > 0, days_exact_with_a_negative_one=remainder < 0
            )
            is_state_behind = key in self.spoiled or (key in self.ahead_of_state and key not in self.admob.read)
            is_trusted = not is_state_behind and key not in self.admob.false_totals
            if receipt and receipt["status"] != "expired" and is_trusted:
                found = receipt["estimated_earnings_micros"], receipt["row_count"], receipt["remainder_micros"]
                assert found == (total, len(alive(rows)), remainder), f"{key}'s receipt is wrong"
                self.ahead_of_state.pop(key, None)

    def _excuse(self, key, rows, receipt):
        """The stated limit that lets this day's sum be wrong. Raises if there is none."""
        admob = self.admob
        # A false total is believed if the rows are wrong too, or if it hides a change and so the day isn't read.
        are_rows_wrong = admob.lies[key] > 1 or admob.detail(key) != admob.facts[key]
        if key in admob.false_totals and (are_rows_wrong or key not in admob.read):
            return "as_admobs_total_was_false"
        if key in self.spoiled:
            return "as_they_shrank_while_the_state_was_lost_or_behind"
        if receipt and receipt["status"] == "expired" and self._looks_expired(key):
            return "as_expired"
        old_rows = {(row["app_id"], row["country"]) for row in rows if "day_row_number" not in row}
        if old_rows and (key in self.changed_unseen or old_rows - admob.detail(key).keys()):
            return "as_they_shrank_while_the_state_was_lost_or_behind"  # That of 0.1.0 knew none of its rows.
        raise AssertionError(f"{key} is wrong after a sync that succeeded")

    def _looks_expired(self, key):
        admob = self.admob
        if self.age(key) <= OLD_DAYS or (admob.detail(key) and admob.lies[key] < 2):
            return False
        earlier = [other for other in self.in_range() if other[0] == key[0] and other < key]
        return admob.total(key) or all(not admob.total(other) or other in admob.false_totals for other in earlier)

    # After a quiet week

    def check_rows(self):
        """Only outside the lookback may a change that moved no total have passed unseen."""
        table, rate = self.history.destination.days(), RATES[self.config["currency_code"]]
        for key, facts in self.admob.facts.items():
            is_in_lookback = self.age(key) <= self.config["lookback_days"]
            if key in self.spoiled or (key in self.changed_unseen and not is_in_lookback) or self._looks_expired(key):
                continue
            found = Counter(
                (row["app_id"], row["country"], row.get("app_name"), row["estimated_earnings_micros"])
                for row in alive(table[key])
            )
            own = Counter(
                (app, country, self.admob.names[app], micros * rate) for (app, country), micros in facts.items()
            )
            assert found == own, f"{key}'s rows aren't AdMob's own after a quiet week"
            self.seen["days_with_admobs_own_rows"] += 1

    # After a sync that fails though no reply failed or lied

    def check_failures(self, failures):
        """A sync that meets no fault of AdMob's succeeds. So each day that a failure names must have its fault."""
        for failure in failures:
            code = failure["code"]
            for day in days_named(failure) or [None]:
                keys = [(account, day) for account in failure["publisher_ids"]]
                assert any(self._has_fault(code, key) for key in keys), f"nothing was wrong, yet: {failure}"
            self.seen[f"failed_with_{code}"] += 1

    def _has_fault(self, code, key):
        admob = self.admob
        if code == "days_withdrawn":
            return sum(other[0] == key[0] and not admob.facts[other] for other in self.had_rows) > 7
        total, in_rows = admob.total(key), sum(admob.detail(key).values())
        if code == "rows_missing":
            return total and not in_rows and (self.age(key) >= YOUNG_DAYS or self.seen["upgrades"])
        if code == "rows_over_total":
            percent = self.config["max_total_difference_percent"]
            return self.age(key) >= YOUNG_DAYS and in_rows > total * (1 + percent / 100)
        if code == "currency_changed" and self.seen["currency_changes"]:
            is_refused = self._has_fault("rows_over_total", key)
            return key not in self.in_range() or not in_rows or is_refused
        return False
