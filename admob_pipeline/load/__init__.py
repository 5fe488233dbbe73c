"""Runs an Airbyte source and loads its streams.

`loader` is the way in. Before a read, `prepare` makes the tables and finds where each stream stands. `source` runs the
process, `parts` gathers the records into what is safe to commit, and `publish` writes a part, with its states, in one
transaction. A state is the source's own: it is saved and handed back, never read.
"""
