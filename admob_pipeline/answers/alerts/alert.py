"""An alert, as `admob status`, the digest, the webhook and the dashboard all give it."""

from datetime import date, timedelta

from msgspec import Struct

REVENUE_CODES = ("revenue_drop", "ad_source_drop", "rate_change", "slow_decline", "closed_month_changed")
URGENT_FOR = timedelta(7)  # After that, a stopped ad source or a changed rate may well be meant.


class Alert(Struct, omit_defaults=True):
    code: str
    message: str
    key: str | None = None  # The same for as long as it is the same news, so that it can be posted once.
    is_urgent: bool = True  # Only an urgent one makes `admob status` fail.
    day: date | None = None  # The last day that raised it.
    publisher_id: str | None = None  # None if it is about no one account.
    app_id: str | None = None
    command: str | None = None  # The message ends by pointing to it.

    @property
    def text(self) -> str:
        """The message, for a reader who can't run the command."""
        return self.message.removesuffix(pointer_to(self.command)) if self.command else self.message


def pointer_to(command: str) -> str:
    return f" See `{command}`."
