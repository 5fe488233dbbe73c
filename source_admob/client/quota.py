"""Bounds how long a used-up quota is waited out."""

import threading

MAX_WAIT_SECONDS = 15 * 60
SHORT_WAIT_SECONDS = 90  # What is left to each later request once that has run out: a quota's minute, with jitter.


class QuotaWaits(threading.local):
    """Each worker's own waits since its last success."""

    limit = f"{MAX_WAIT_SECONDS // 60} minutes"  # For messages.
    seconds: float = 0

    def allow(self, wait: float) -> bool:
        if self.seconds + wait > MAX_WAIT_SECONDS:
            self.seconds = min(self.seconds, MAX_WAIT_SECONDS - SHORT_WAIT_SECONDS)
            return False
        self.seconds += wait
        return True

    def reset(self) -> None:
        self.seconds = 0
