"""Builds and tests the marts with the packaged dbt project."""

from admob_pipeline.transform.build import Dbt, TransformResult
from admob_pipeline.transform.environment import PROJECT, dbt_environment

__all__ = ["PROJECT", "Dbt", "TransformResult", "dbt_environment"]
