"""Requests are worded in many threads at once."""

import ast
import gc
import inspect
from concurrent.futures import ThreadPoolExecutor, wait

from airbyte_cdk.sources.declarative.interpolation.jinja import JinjaInterpolation

from source_admob.config import load_manifest
from source_admob.runner.manifest import Manifest

NESTED = [[number] for number in range(100)]


def render():
    return JinjaInterpolation().eval("{{ config.nested }}", {"nested": NESTED})


def test_a_template_renders_though_a_garbage_collection_lets_another_thread_render_one():
    Manifest(load_manifest())
    other, threshold = [], gc.get_threshold()

    def let_the_other_in(*_):
        if not other and inspect.currentframe().f_back.f_code is ast.parse.__code__:
            other.append(threads.submit(render))
            wait(other, timeout=0.2)

    with ThreadPoolExecutor(1) as threads:
        gc.set_threshold(50)
        gc.callbacks.append(let_the_other_in)
        try:
            assert render() == NESTED
        finally:
            gc.callbacks.remove(let_the_other_in)
            gc.set_threshold(*threshold)
    assert [each.result() for each in other] in ([NESTED], [])  # From Python 3.12 on, nothing is collected there.
