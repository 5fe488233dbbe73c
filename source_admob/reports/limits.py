"""Limits on the days that are read and removed."""

KEPT_DAYS = 2555  # AdMob keeps reports for seven years.
MOST_EMPTIED_DAYS = 7  # More stored days than this coming back empty are likelier a fault than a withdrawal.
