"""The `code` of each failure and warning in a sync's summary. Programs go by these, so none is ever renamed."""

from enum import StrEnum


class Code(StrEnum):
    # The config, the catalog and the state
    BAD_CONFIG = "bad_config"
    BAD_STATE = "bad_state"  # It is unreadable, too large, or ahead of the clock.
    NEEDS_START_DATE = "needs_start_date"
    NO_SUCH_STREAM = "no_such_stream"
    REPORT_REDEFINED = "report_redefined"
    DAYS_LEFT_OUT = "days_left_out"  # The start or the end leaves out days that may be wanted.
    CURRENCY_CHANGED = "currency_changed"  # Stored rows are in another currency than this sync's.

    # Reaching AdMob
    LOGIN_FAILED = "login_failed"
    NO_ACCESS = "no_access"  # No login can read the account.
    FAILOVER = "failover"  # Another login took over.
    REFUSED = "refused"  # Google refused the request, and would again.
    REQUEST_FAILED = "request_failed"
    QUOTA_USED_UP = "quota_used_up"
    BAD_REPLY = "bad_reply"
    CANT_SPLIT = "cant_split"  # A day is over the row cap, and can't be read in parts.

    # What AdMob said
    ADMOB_WARNING = "admob_warning"  # From a report's footer.
    REMAINDERS = "remainders"
    NO_TOTAL = "no_total"  # A day has rows and no total, and was sent as it is.
    ROWS_OVER_TOTAL = "rows_over_total"
    ROWS_MISSING = "rows_missing"
    DAYS_WITHDRAWN = "days_withdrawn"
    DAYS_EXPIRED = "days_expired"
    ROWS_REJECTED = "rows_rejected"
    METRIC_ABSENT = "metric_absent"
    NO_MATCHING_ROWS = "no_matching_rows"

    # The connector itself
    STOPPED = "stopped"
    UNEXPECTED = "unexpected"
