"""What the commands work out: report, explain, digest, close, verify, waterfall, and the alerts about revenue.

The alerts and `explain` share `studio` (all accounts' days), `falls` (sudden drops) and `declines` (slow ones, which
`trends` fits).
"""
