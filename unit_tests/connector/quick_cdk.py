"""Over half of a small sync goes to preparing the manifest. Tests sync a thousand times, so they keep the results.

Only pure functions are touched, and a test that starts the connector as a process gets the CDK as users do.
"""

import marshal
import pickle
from contextlib import suppress
from functools import cache

from airbyte_cdk.sources.declarative import concurrent_declarative_source as cdk
from pydantic.v1 import BaseModel

from source_admob.runner.manifest import Manifest


def install():
    source = cdk.ConcurrentDeclarativeSource
    cdk.get_declarative_component_schema = cache(cdk.get_declarative_component_schema)
    Manifest.__init__ = _made_once(Manifest.__init__)
    source._pre_process_manifest = _remembered(source._pre_process_manifest)
    source._validate_source = _once_for_each_manifest(source._validate_source)
    BaseModel._get_value = classmethod(_copying_at_once(BaseModel._get_value.__func__))


def _remembered(method):
    """Each caller gets its own copy."""
    results = {}

    def remembered(self, manifest):
        key = pickle.dumps(manifest)
        if key not in results:
            results[key] = pickle.dumps(method(self, manifest))
        return pickle.loads(results[key])

    return remembered


def _made_once(initialise):
    @_remembered
    def attributes(instance, manifest):
        initialise(instance, manifest)
        return vars(instance)

    return lambda instance, manifest: vars(instance).update(attributes(instance, manifest))


def _once_for_each_manifest(validate):
    valid = set()

    def validate_once(source):
        key = pickle.dumps(source._source_config)
        if key not in valid:
            validate(source)
            valid.add(key)

    return validate_once


def _copying_at_once(get_value):
    """A model's `dict()` copies each nested value in Python. marshal does it in C, and refuses all but plain data."""

    def copy(model, value, **options):
        if type(value) is dict and not (options["include"] or options["exclude"]):
            with suppress(ValueError):
                return marshal.loads(marshal.dumps(value, 2))  # Later versions keep shared parts shared.
        return get_value(model, value, **options)

    return copy
