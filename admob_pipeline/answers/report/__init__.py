"""`admob report`: asks AdMob one question through the connector, with no warehouse. Start at asking.py."""
