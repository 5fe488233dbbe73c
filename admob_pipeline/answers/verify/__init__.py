"""`admob verify`: compares an export from AdMob's console with the marts. Start at verifying.py."""
