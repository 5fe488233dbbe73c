"""The one reader of the marts: it opens and guards them, and gives days, accounts, apps and norms."""
