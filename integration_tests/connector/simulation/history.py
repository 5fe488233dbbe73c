"""One seeded history: restatements, lagging and short detail, false replies, faults, config edits and kills."""

import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from unittest import mock

from integration_tests.connector.simulation.admob import APPS, RATES, Admob
from integration_tests.connector.simulation.destination import Destination, key_of
from integration_tests.connector.simulation.source import STREAM, source, sync, world

LOGIN = {"client_id": "id", "client_secret": "secret", "refresh_token": "token"}
SYNCS = 5


def alive(rows):
    return [row for row in rows if not row.get("_ab_cdc_deleted_at")]


class History:
    """Run it inside `patched()`."""

    def __init__(self, seed):
        self.draw = draw = random.Random(seed)
        self.now = datetime(2026, 6, 15, 12, tzinfo=UTC)
        self.admob = Admob(draw, draw.choice([5, 9, 40, 100_000]))
        self.source = source(self.admob.row_cap, draw.choice([3, 30, 92]), draw.choice([0, 0, 50_000]))
        self.state_sizes_to_gather = draw.choice([0, 5, 20, 20])
        self.accounts = {f"pub-{number}": draw.choice([1, 3, 9]) for number in range(draw.randint(1, 2))}
        self.unit = draw.choice([1_000_000, 1_000_000, 10_000])  # The last earns under a dollar a day.
        self.always_withheld = draw.choice([0, 0, 0.15])  # The share of each new day's rows.
        self.first_day = self.today - timedelta(draw.choice([4, 12, 12, 25, 100]))
        self.config = LOGIN | {
            "start_date": str(self.first_day),
            "end_date": "",
            "lookback_days": draw.choice([0, 3, 35, 35]),
            "currency_code": "USD",
            "enable_incremental_sync": True,
        }
        self.destination = Destination(deletes=draw.random() < 0.5)
        self.seen = Counter()
        self.changed_unseen = set()  # Days whose rows may have changed while their totals didn't.
        self.ahead_of_state = {}  # Days with rows that no saved state knows of, and what AdMob then said of them.
        self.spoiled = set()  # Those of them that then changed, which is a limit that the docs state.
        self._live(0)
        self._upset_detail()
        self.is_upgrading = draw.random() < 0.2
        if self.is_upgrading:
            self._as_release_0_1_0_left_it()

    @property
    def today(self):
        return self.now.date()

    def run(self):
        """Raises if the promise is broken. Returns how often each kind of thing happened."""
        draw = self.draw
        for _ in range(SYNCS):
            self._sync(*draw.choices([0, 0, 0.05, 0.3], k=2), killed=draw.random() < 0.35)
            self._live(draw.choice([0, 0, 1, 1, 4, 12]))
            self._restate()
            self._upset_detail()
            self._edit_config()
        self._quiet_week()
        self._check_rows()
        old = [key for key in self.admob.facts if (self.today - key[1]).days > 90]
        if old:
            self.admob.expired.update(old)
            before = dict(self.destination.by_id)
            assert self._sync(0, 0)
            assert self.destination.by_id == before, "expired days changed the table"
        return self.seen + Counter(expired=bool(old))

    def _quiet_week(self):
        """However badly the syncs went, AdMob now gives every row, and tells no lie."""
        self.admob.withheld, self.admob.lags_from, self.always_withheld = {}, None, 0
        self.config |= {"start_date": str(self.first_day), "end_date": "", "enable_incremental_sync": True}
        for days in self.draw.choice([[7], [7], [3, 4], [1, 2, 4]]):
            self._live(days)
            if self._may_hold_expired_rows() and not self._sync(0, 0):
                self._follow_the_refusals_advice()
            assert self._sync(0, 0) or self._sync(0, 0), "a quiet sync fails"

    def _follow_the_refusals_advice(self):
        """An account that was added in another currency may be refused the old one. Only a Clear mends that."""
        self._switch_currency()
        if self.seen["accounts_added"] and not (self._sync(0, 0) or self._sync(0, 0)):
            self.destination = Destination(self.destination.deletes)
            self.ahead_of_state, self.spoiled = {}, set()
            self.seen["clears"] += 1

    def _sync(self, failing, lying, killed=False, percent=1):
        self.now += timedelta(seconds=1)
        self.admob.behave(failing, lying)
        world.admob, world.accounts, world.now = self.admob, self.accounts, self.now
        with mock.patch("source_admob.runner.checkpoints.STATE_SIZES_TO_GATHER", self.state_sizes_to_gather):
            output = sync(self.source, self.config | {"max_total_difference_percent": percent}, self.destination.state)
        ids = [row["id"] for row in output.records(STREAM)]
        assert len(set(ids)) == len(ids), "an id was sent twice"
        self.changed_unseen |= self.admob.lies.keys()
        self.spoiled |= {key for key, said in self.ahead_of_state.items() if said != self._what_admob_says(key)}
        self._load(output, killed)
        self.seen.update(syncs=1, killed=killed, failed=bool(output.failures), lied_to=bool(self.admob.lies))
        if not (output.failures or killed):
            self._check_sums(output)
        elif not (failing or self.admob.lies or killed):
            self._explain(output.failures)
        return not (output.failures or killed)

    def _load(self, output, killed):
        if not killed:
            self.destination.load(output.items)
            return
        loaded = output.items[: self.draw.randint(0, len(output.items))]
        for key in self.destination.load(loaded, states_lost=self.draw.choice([0, 0, 1, 2, 99])):
            self.ahead_of_state[key] = self._what_admob_says(key)
            self.seen["days_ahead_of_state"] += 1
            if self.admob.lies[key]:
                self.spoiled.add(key)

    def _what_admob_says(self, key):
        said = self.admob.detail(key), sum(self.admob.facts[key].values()), dict(self.admob.names)
        return *said, self.config["currency_code"], self.admob.lies[key]

    def _check_sums(self, output):
        """After a sync that exits 0."""
        table, currency = self.destination.days(), self.config["currency_code"]
        receipts = {key_of(receipt): receipt for receipt in output.records("report_days")}
        for key, rows in table.items():
            if key not in self.ahead_of_state and key not in self.spoiled:
                assert {row["currency_code"] for row in alive(rows)} <= {currency}, f"{key} has another currency"
        for key in self._in_range():
            total = sum(self.admob.facts[key].values()) * RATES[currency]
            rows, receipt = table[key], receipts.get(key)
            if sum(row["estimated_earnings_micros"] for row in rows) != total:
                self.seen[f"days_excused_{self._excuse(key, rows, receipt, output)}"] += 1
                continue
            self.seen["days_exact"] += 1
            remainder = sum(row["estimated_earnings_micros"] for row in rows if row.get("is_remainder"))
            self.seen["days_exact_with_a_remainder"] += bool(remainder)
            is_state_behind = key in self.spoiled or (key in self.ahead_of_state and key not in self.admob.read)
            is_trusted = not is_state_behind and key not in self.admob.false_totals
            if receipt and receipt["status"] != "expired" and is_trusted:
                found = receipt["estimated_earnings_micros"], receipt["row_count"], receipt["remainder_micros"]
                assert found == (total, len(alive(rows)), remainder), f"{key}'s receipt is wrong"
                self.ahead_of_state.pop(key, None)
        self.is_upgrading = any("day_row_number" not in row for row in self.destination.by_id.values())

    def _excuse(self, key, rows, receipt, output):
        """The stated limit that lets this day's sum be wrong. Raises if there is none."""
        admob, age = self.admob, (self.today - key[1]).days
        # A false total is believed if the rows lack the same money, or if it hides a change and so the day isn't read.
        rows_lack_money = admob.lies[key] > 1 or admob.detail(key) != admob.facts[key]
        if key in admob.false_totals and (rows_lack_money or key not in admob.read):
            return "as_admobs_total_was_false"
        if key in self.spoiled:
            return "as_the_state_was_behind"
        gave_no_rows = not admob.detail(key) or admob.lies[key] > 1
        if gave_no_rows and age < 3 and not receipt and any("no rows" in warning for warning in output.warnings):
            return "as_young_and_left_open_with_a_warning"
        if gave_no_rows and age > 90 and receipt["status"] == "expired":
            return "as_expired"
        old_rows = {(row["app_id"], row["country"]) for row in rows if "day_row_number" not in row}
        if old_rows and (key in self.changed_unseen or old_rows - admob.detail(key).keys()):
            return "as_admob_withheld_rows_that_0_1_0_stored"
        raise AssertionError(f"{key} is wrong after a sync that succeeded")

    def _check_rows(self):
        """After the quiet week. Only outside the lookback may a change that moved no total have passed unseen."""
        table, rate = self.destination.days(), RATES[self.config["currency_code"]]
        for key, facts in self.admob.facts.items():
            is_in_lookback = (self.today - key[1]).days <= self.config["lookback_days"]
            if key in self.spoiled or (key in self.changed_unseen and not is_in_lookback):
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

    def _explain(self, failures):
        """AdMob neither failed nor lied, so the history itself must account for each failure."""
        lacks_detail = any(self.admob.detail(key) != facts for key, facts in self.admob.facts.items())
        for cause in failures:
            if "None was removed" in cause:
                self.seen["many_days_emptied"] += 1
                self._sync(0, 0, percent=100)
            elif "can't be converted" in cause:
                is_all_in_range = self._in_range() == set(self.admob.facts)
                keeps_emptied_days = any("None was removed" in other for other in failures)
                assert lacks_detail or not is_all_in_range or keeps_emptied_days or self._may_hold_expired_rows(), cause
                self.seen["currency_refused"] += 1
            else:
                phrases = ("under half of its own total", "totals but no rows", "parts disagree")
                assert lacks_detail and any(phrase in cause for phrase in phrases), f"nothing was wrong, yet: {cause}"  # noqa: PT018

    def _may_hold_expired_rows(self):
        """Release 0.1.0 didn't note which days had rows, so an old day that is empty now may have had some."""
        is_old_and_empty = (not facts and (self.today - day).days > 90 for (_, day), facts in self.admob.facts.items())
        return self.seen["upgrades"] and any(is_old_and_empty)

    def _in_range(self):
        start, end = self.config["start_date"], self.config["end_date"] or "9"
        return {key for key in self.admob.facts if start <= str(key[1]) <= end}

    def _live(self, days):
        self.now += timedelta(days)
        for account, most_rows in self.accounts.items():
            for number in range((self.today - self.first_day).days + 1):
                key = account, self.first_day + timedelta(number)
                if key not in self.admob.facts:
                    is_quiet = 8 < number < 85 and number % 9  # A long history costs time, and its ends matter most.
                    self.admob.facts[key] = self.admob.new_day(0 if is_quiet else most_rows, self.unit)
                    self._withhold(key, self.always_withheld)

    def _withhold(self, key, share):
        self.admob.withheld[key] = {row for row in self.admob.facts[key] if self.draw.random() < share}
        if self.admob.withheld[key]:
            self.changed_unseen.add(key)

    def _some_days(self, counts):
        keys = sorted(self.admob.facts)
        return self.draw.sample(keys, min(len(keys), self.draw.choice(counts)))

    def _restate(self):
        draw, facts = self.draw, self.admob.facts
        for key in self._some_days([0, 1, 3, 14]):
            if self.is_upgrading:  # Rows that AdMob withdraws before the upgrade stay, as the docs say.
                facts[key] = {row: micros + draw.randint(0, self.unit // 10) for row, micros in facts[key].items()}
                continue
            new = self.admob.new_day(draw.choice([0, self.accounts[key[0]]]), self.unit)
            # An old day with no rows can't be told from one that expired. This one may grow old before the end.
            if new or (self.today - key[1]).days < 20:
                facts[key] = new

    def _upset_detail(self):
        """Changes that move no total."""
        draw, admob = self.draw, self.admob
        before = {key: admob.detail(key) for key in admob.facts}
        admob.lags_from = self.today - timedelta(draw.randint(0, 4)) if draw.random() < 0.3 else None
        if draw.random() < 0.3:
            admob.withheld = {}
        for key in self._some_days([0, 0, 2, 9]):
            self._withhold(key, 0.3)
        for key in self._some_days([0, 0, 2]):
            rows, amounts = list(admob.facts[key]), list(admob.facts[key].values())
            admob.facts[key] = dict(zip(rows, reversed(amounts), strict=True))
        self.changed_unseen |= {
            key for key, facts in admob.facts.items() if not before[key] == admob.detail(key) == facts
        }
        if draw.random() < 0.1:
            app = draw.choice(APPS)
            admob.names[app] += " again"
            self.changed_unseen |= {key for key, facts in admob.facts.items() if any(row[0] == app for row in facts)}
            self.seen["renames"] += 1

    def _edit_config(self):
        draw = self.draw
        recent_day = str(self.today - timedelta(draw.randint(0, 4)))
        match draw.randrange(14):
            case 0:
                self.config["lookback_days"] = draw.choice([0, 3, 35])
            case 1:
                self.config |= {"start_date": recent_day, "end_date": ""}
            case 2:
                self.config |= {"start_date": str(self.first_day), "end_date": recent_day}
            case 3:
                self.config["enable_incremental_sync"] ^= True
            case 4:
                self.destination.state = self.destination.state | {draw.choice(["resend", "refresh"]): True}
            case 5 | 6 if not self.is_upgrading:
                self._switch_currency()
            case 7 if len(self.accounts) < 3:
                self.accounts[f"pub-{len(self.accounts)}"] = 3
                self.seen["accounts_added"] += 1
                self._live(0)

    def _switch_currency(self):
        self.config["currency_code"] = "EUR" if self.config["currency_code"] == "USD" else "USD"
        self.seen["currency_changes"] += 1

    def _as_release_0_1_0_left_it(self):
        """Its last sync was killed, so rows lie past its cursor, and an account has rows but no state."""
        for (account, day), facts in self.admob.facts.items():
            if self.draw.random() < 0.1:
                continue
            for (app, country), micros in facts.items():
                old_key = json.dumps([account, app, country, str(day)], separators=(",", ":")).encode()
                self.destination.by_id[sha256(old_key).hexdigest()[:32]] = {
                    "publisher_id": account,
                    "date": str(day),
                    "app_id": app,
                    "country": country,
                    "currency_code": "USD",
                    "estimated_earnings_micros": micros,
                }
        cursor = {"start_date": str(self.first_day), "date": str(self.first_day), "currency_code": "USD"}
        self.destination.state = {"version": 1, "accounts": {"pub-0": cursor}, "definition": None}
        self.seen["upgrades"] += 1
