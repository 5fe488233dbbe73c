"""Bounds how long a used-up quota is waited out."""

from dataclasses import dataclass

MAX_WAIT_SECONDS = 15 * 60


@dataclass
class QuotaWaits:
    """How long a whole sync has waited since its last success.

    Requests wait side by side, so this is the longest of their waits, and not the sum.
    """

    most_seconds: float = MAX_WAIT_SECONDS
    least_seconds: float = 90  # Left to each request however long others have waited: a quota's minute, with jitter.
    seconds: float = 0

    def so_far(self, own_seconds: float) -> float:
        """What counts against a request that has itself waited for this long."""
        return max(own_seconds, min(self.seconds, self.most_seconds - self.least_seconds))

    def note(self, own_seconds: float) -> None:
        self.seconds = max(self.seconds, own_seconds)

    def reset(self) -> None:
        self.seconds = 0
