"""The morning's summary: a day against its norm, the month so far and its forecast, the largest movers, and alerts."""

from admob_pipeline.answers.digest.month import MonthSoFar, last_days_by_currency, months_so_far
from admob_pipeline.answers.digest.summary import Digest, make_digest
from admob_pipeline.answers.digest.text import digest_lines

__all__ = ["Digest", "MonthSoFar", "digest_lines", "last_days_by_currency", "make_digest", "months_so_far"]
