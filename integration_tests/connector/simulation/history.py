"""One seeded history: restatements, detail that lags or differs, false replies, config edits, kills and wipes."""

import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from unittest import mock

from integration_tests.connector.simulation.admob import APPS, Admob
from integration_tests.connector.simulation.destination import Destination
from integration_tests.connector.simulation.promise import Promise
from integration_tests.connector.simulation.source import STREAM, source, sync, world

LOGIN = {"client_id": "id", "client_secret": "secret", "refresh_token": "token"}
SYNCS = 5


class History:
    """Run it inside `patched()`."""

    def __init__(self, seed):
        self.draw = draw = random.Random(seed)
        self.now = datetime(2026, 6, 15, 12, tzinfo=UTC)
        history_days = draw.choice([4, 12, 12, 25, 100])
        self.admob = Admob(draw, draw.choice([5, 9, 40, 100_000] if history_days < 100 else [40, 100_000]))
        self.source = source(self.admob.row_cap, draw.choice([3, 30, 92]), draw.choice([0, 0, 50_000]))
        self.state_sizes_to_gather = draw.choice([0, 5, 20, 20])
        self.requests_at_once = draw.choice([1, 3, 8, 8])
        self.accounts = {f"pub-{number}": draw.choice([1, 3, 9]) for number in range(draw.randint(1, 2))}
        self.unit = draw.choice([1_000_000, 1_000_000, 10_000])  # The last earns under a dollar a day.
        self.always_withheld = draw.choice([0, 0, 0.15])  # The share of each new day's rows.
        self.always_over = draw.choice([0, 0, 0, 0.009])  # The share by which they exceed its total.
        self.first_day = self.today - timedelta(history_days)
        self.config = LOGIN | {
            "start_date": str(self.first_day),
            "end_date": "",
            "lookback_days": draw.choice([0, 3, 35, 35]),
            "currency_code": "USD",
            "enable_incremental_sync": True,
            "max_total_difference_percent": draw.choice([50, 50, 50, 1]),
        }
        self.destination = Destination(deletes=draw.random() < 0.5, keeps_failed_syncs=draw.random() < 0.75)
        self.seen = Counter()
        self.promise = Promise(self)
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
            if "days_withdrawn" in self._sync(*draw.choices([0, 0, 0.05, 0.3], k=2), killed=draw.random() < 0.35):
                self._sync_accepting_anything()
            self._live(draw.choice([0, 0, 1, 1, 4, 12]))
            self._restate()
            self._upset_detail()
            self._edit_config()
        self._quiet_week()
        self.promise.check_rows()
        self._forget_old_days()
        return self.seen

    def _quiet_week(self):
        """However badly the syncs went, AdMob now gives every row, and tells no lie."""
        self.admob.withheld, self.admob.over, self.admob.lags_from = {}, {}, None
        self.always_withheld = self.always_over = 0
        self.config |= {"start_date": str(self.first_day), "end_date": "", "enable_incremental_sync": True}
        for days in self.draw.choice([[7], [7], [3, 4], [1, 2, 4]]):
            self._live(days)
            failures = self._sync()
            if "days_withdrawn" in failures:
                failures = self._sync_accepting_anything()
            if "currency_changed" in failures:  # As it advises: set the currency back, and otherwise clear the stream.
                self._switch_currency()
                failures = self._sync_accepting_anything()
            if "currency_changed" in failures:
                self._clear()
                failures = self._sync()
            assert not failures, "a quiet sync fails"

    def _forget_old_days(self):
        """AdMob serves just 90 days, so it forgets one more each day."""
        for _ in range(2 if (self.today - self.first_day).days >= 90 else 0):
            old = {key for key in self.admob.facts if (self.today - key[1]).days >= 90}
            self.admob.forgotten = old
            before = self.destination.days()
            assert not self._sync(checks_sums=False)
            after = self.destination.days()
            assert all(before[key] == after[key] for key in old), "expired days changed the table"
            self.seen["expired"] += 1
            self._live(1)

    def _sync_accepting_anything(self):
        with mock.patch.dict(self.config, max_total_difference_percent=100):
            return self._sync()

    def _sync(self, failing=0, lying=0, killed=False, checks_sums=True):
        """Returns the codes of its failures."""
        admob, promise = self.admob, self.promise
        self.now += timedelta(seconds=1)
        admob.behave(failing, lying)
        world.admob, world.accounts, world.now = admob, self.accounts, self.now
        world.requests_at_once = self.requests_at_once
        with mock.patch("source_admob.runner.checkpoints.STATE_SIZES_TO_GATHER", self.state_sizes_to_gather):
            output = sync(self.source, self.config, self.destination.state, self.destination.generation)
        ids = [row["id"] for row in output.records(STREAM)]
        assert len(set(ids)) == len(ids), "an id was sent twice"
        promise.note_sync(output)
        promise.note_load(self._load(output, killed))
        self.seen.update(syncs=1, killed=killed, failed=bool(output.failures), lied_to=bool(admob.lies))
        self.seen.update(with_a_split_day=admob.has_split, with_requests_at_once=world.has_overlapped)
        if not (admob.has_failed or admob.lies):
            promise.check_failures(output.failures)
        if checks_sums and not (output.failures or killed):
            promise.check_sums(output)
            self.is_upgrading = any("day_row_number" not in row for row in self.destination.by_id.values())
        return {failure["code"] for failure in output.failures}

    def _load(self, output, killed):
        if (killed or output.failures) and not self.destination.keeps_failed_syncs:
            self.seen["syncs_of_which_nothing_was_kept"] += 1
            return ()
        if not killed:
            return self.destination.load(output.items)
        loaded = output.items[: self.draw.randint(0, len(output.items))]
        return self.destination.load(loaded, states_lost=self.draw.choice([0, 0, 1, 2, 99]))

    def _live(self, days):
        self.now += timedelta(days)
        for account, most_rows in self.accounts.items():
            for number in range((self.today - self.first_day).days + 1):
                key = account, self.first_day + timedelta(number)
                if key not in self.admob.facts:
                    is_quiet = 8 < number < 85 and number % 9  # A long history costs time, and its ends matter most.
                    self.admob.facts[key] = self.admob.new_day(0 if is_quiet else most_rows, self.unit)
                    self.admob.over[key] = self.always_over
                    self._withhold(key, self.always_withheld)

    def _withhold(self, key, share):
        self.admob.withheld[key] = {row for row in self.admob.facts[key] if self.draw.random() < share}
        if self.admob.detail(key) != self.admob.facts[key]:
            self.promise.changed_unseen.add(key)

    def _some_days(self, counts):
        keys = sorted(self.admob.facts)
        return self.draw.sample(keys, min(len(keys), self.draw.choice(counts)))

    def _restate(self):
        draw, facts = self.draw, self.admob.facts
        for key in self._some_days([0, 1, 3, 14]):
            if self.is_upgrading:  # Rows that AdMob withdraws before the upgrade stay, as the docs say.
                facts[key] = {row: micros + draw.randint(0, self.unit // 10) for row, micros in facts[key].items()}
            else:
                facts[key] = self.admob.new_day(draw.choice([0, self.accounts[key[0]]]), self.unit)

    def _upset_detail(self):
        """Changes that move no total."""
        draw, admob = self.draw, self.admob
        before = {key: admob.detail(key) for key in admob.facts}
        admob.lags_from = self.today - timedelta(draw.randint(0, 4)) if draw.random() < 0.3 else None
        if draw.random() < 0.3:
            admob.withheld, admob.over = {}, {}
        for key in self._some_days([0, 0, 2, 9]):
            self._withhold(key, 0.3)
        for key in self._some_days([0, 0, 1, 3]):
            admob.over[key] = draw.choice([0.009, 0.012, 0.3, 1])
        for key in self._some_days([0, 0, 2]):
            rows, amounts = list(admob.facts[key]), list(admob.facts[key].values())
            admob.facts[key] = dict(zip(rows, reversed(amounts), strict=True))
        changed = {key for key, facts in admob.facts.items() if not before[key] == admob.detail(key) == facts}
        if draw.random() < 0.1:
            app = draw.choice(APPS)
            admob.names[app] += " again"
            changed |= {key for key, facts in admob.facts.items() if any(row[0] == app for row in facts)}
            self.seen["renames"] += 1
        self.promise.changed_unseen |= changed

    def _edit_config(self):
        draw = self.draw
        recent_day = str(self.today - timedelta(draw.randint(0, 4)))
        match draw.randrange(15):
            case 0:
                self.config["lookback_days"] = draw.choice([0, 3, 35])
            case 1:
                self.config |= {"start_date": recent_day, "end_date": ""}
            case 2:
                self.config |= {"start_date": str(self.first_day), "end_date": recent_day}
            case 3:
                self.config["enable_incremental_sync"] ^= True
            case 4 if self.destination.state:
                self.destination.state = self.destination.state | {draw.choice(["resend", "refresh"]): True}
            case 5 | 6 if not self.is_upgrading:
                self._switch_currency()
            case 7 if len(self.accounts) < 3:
                self.accounts[f"pub-{len(self.accounts)}"] = 3
                self.seen["accounts_added"] += 1
                self._live(0)
            case 8:
                self.destination.wipe_state()
                self.promise.note_wipe()
                self.seen["wipes_that_keep_the_table"] += 1

    def _switch_currency(self):
        self.config["currency_code"] = "EUR" if self.config["currency_code"] == "USD" else "USD"
        self.seen["currency_changes"] += 1

    def _clear(self):
        self.destination.wipe_state()
        self.destination.by_id.clear()
        self.promise.note_clear()
        self.seen["clears"] += 1

    def _as_release_0_1_0_left_it(self):
        """Its last sync was killed, so rows lie past its cursor, and an account has rows but no state."""
        for (account, day), facts in self.admob.facts.items():
            if self.draw.random() < 0.1:
                continue
            for (app, country), micros in facts.items():
                old_key = json.dumps([account, app, country, str(day)], separators=(",", ":")).encode()
                old_id = sha256(old_key).hexdigest()[:32]
                self.destination.by_id[old_id] = {
                    "id": old_id,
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
