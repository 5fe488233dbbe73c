"""The moments that tests run at. All are later than those at which old releases' data was recorded."""

from datetime import UTC, datetime

# A Tuesday, from Honolulu (01:00) to Tokyo (20:00). It stays so for hours, however slow the tests are.
ORDINARY_DAY = datetime(2027, 6, 15, 11, tzinfo=UTC)

# It is 1 January in Tokyo (11:00) and in UTC, and still 31 December in Los Angeles (18:00).
NEW_YEAR = datetime(2028, 1, 1, 2, tzinfo=UTC)

# It is 29 February in Los Angeles (12:00), and 1 March in Tokyo (05:00).
LEAP_DAY = datetime(2028, 2, 29, 20, tzinfo=UTC)

# 23:30 in Los Angeles, on its day of 23 hours. By the morning's offset it would be 22:30.
CLOCKS_GO_FORWARD = datetime(2027, 3, 15, 6, 30, tzinfo=UTC)

# 23:30 in Los Angeles, on its day of 25 hours. By the morning's offset the day would be over.
CLOCKS_GO_BACK = datetime(2027, 11, 8, 7, 30, tzinfo=UTC)

SPECIAL_MOMENTS = {
    "new_year": NEW_YEAR,
    "leap_day": LEAP_DAY,
    "clocks_go_forward": CLOCKS_GO_FORWARD,
    "clocks_go_back": CLOCKS_GO_BACK,
}
