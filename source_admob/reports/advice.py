"""Advice that several messages share."""

# A Clear runs no source, so unlike Airbyte's refresh it can't fail half-way.
START_AFRESH = (
    "set start_date to the first day that you want, and then clear the stream: in Airbyte with Clear data, and "
    "elsewhere by dropping its table, and the tap's bookmark too. Days that AdMob no longer serves are then lost."
)
ACCEPT_ANYTHING = "set max_total_difference_percent to 100 for one sync"
