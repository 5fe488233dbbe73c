"""The `admob` command, from login to dashboard, and `report` for notebooks."""

from admob_pipeline.common.errors import AdmobError, ConfigError
from admob_pipeline.notebook import report

__all__ = ["AdmobError", "ConfigError", "report"]
