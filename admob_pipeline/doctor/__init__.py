"""The checks of `admob doctor`: whether a sync will work, and whether AdMob behaves as the connector assumes."""
