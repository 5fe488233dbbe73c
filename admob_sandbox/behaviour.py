"""The points on which Google's documents leave AdMob's behaviour open, and the side that the sandbox takes on each."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any


@dataclass
class Behaviour:
    """It holds for all accounts, and can be changed at any time, as in `sandbox.behaviour.has_dashed_dates = True`.

    compresses: False sends every reply uncompressed, whatever the request asks for.
    value_keys: the key under which a ratio is sent, such as `{"OBSERVED_ECPM": "doubleValue"}`. Its figure is then in
        whole units under `doubleValue`, and in millionths under `microsValue` and `integerValue`.
    has_dashed_dates: DATE is sent as 2026-06-01, and not as 20260601.
    has_earnings_by_version: False refuses the three version dimensions beside earnings, as "incompatible".
    refuses_future_days: a report that ends after the account's today is refused with a 400.
    refuses_days_before: so is one that starts before this day.
    more_in_header, more_in_footer: further members for the header and footer of each report.
    more_in_lists: further members for each item of the lists under an account.
    """

    compresses: bool = True
    value_keys: dict[str, str] = field(default_factory=dict)
    has_dashed_dates: bool = False
    has_earnings_by_version: bool = True
    refuses_future_days: bool = False
    refuses_days_before: date = date.min
    more_in_header: dict[str, Any] = field(default_factory=dict)
    more_in_footer: dict[str, Any] = field(default_factory=dict)
    more_in_lists: dict[str, Any] = field(default_factory=dict)
