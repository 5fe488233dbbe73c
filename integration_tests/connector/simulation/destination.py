"""A table that keeps the last record for each id, and a state that may be saved later than the rows."""

from collections import defaultdict
from datetime import date

from integration_tests.connector.simulation.source import STREAM


def key_of(row):
    return row["publisher_id"], date.fromisoformat(row["date"])


class Destination:
    def __init__(self, deletes, keeps_failed_syncs):
        self.deletes, self.keeps_failed_syncs = deletes, keeps_failed_syncs
        self.by_id, self.state, self.generation = {}, {}, 0

    def wipe_state(self):
        """As Airbyte's refresh and its Clear do."""
        self.state = {}
        self.generation += 1

    def load(self, items, states_lost=0):
        """The last `states_lost` states are never saved. Returns the days that got rows which no saved state opened."""
        positions = [position for position, (stream, _) in enumerate(items) if stream is None]
        saved, lost = (
            positions[: max(0, len(positions) - states_lost)],
            positions[max(0, len(positions) - states_lost) :],
        )
        if saved:
            self.state = items[saved[-1]][1]
        ahead_of_state = set()
        for position, (stream, row) in enumerate(items):
            if stream != STREAM:
                continue
            self.by_id[row["id"]] = row
            if self.deletes and row["_ab_cdc_deleted_at"]:
                del self.by_id[row["id"]]
            if lost and position > lost[0]:
                ahead_of_state.add(key_of(row))
        return ahead_of_state

    def days(self):
        """Each day's rows, with any tombstones, which a plain sum also adds."""
        days = defaultdict(list)
        for row in self.by_id.values():
            days[key_of(row)].append(row)
        return days
