"""Runs the histories from the first seed up to the second, or from 0 up to the only one, and prints what happened."""

import gc
import logging
import multiprocessing
import sys
from collections import Counter

from integration_tests.connector.simulation.history import History
from integration_tests.connector.simulation.source import patched


def run(seeds):
    seen = Counter()
    with patched():
        for seed in seeds:
            try:
                seen += History(seed).run() + Counter(histories=1)
            except AssertionError as error:
                print(f"Seed {seed}: {error}", flush=True)
                seen["histories_that_broke_the_promise"] += 1
    return seen


logging.disable()
gc.freeze()
gc.set_threshold(50_000)
seeds = range(*map(int, sys.argv[1:]))
with multiprocessing.get_context("fork").Pool() as pool:
    seen = sum(pool.imap_unordered(run, [seeds[start : start + 50] for start in range(0, len(seeds), 50)]), Counter())
for name, count in sorted(seen.items()):
    print(f"{name.replace('_', ' ')}: {count:,}")
sys.exit(1 if seen["histories_that_broke_the_promise"] else 0)
