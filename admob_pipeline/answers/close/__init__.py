"""`admob close`: a month's workbook for finance. Start at closing.py."""
