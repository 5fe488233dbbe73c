"""`admob close`: the figures of a month, a quarter or a year for finance, and their workbook. Start at closing.py."""
