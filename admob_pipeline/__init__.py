"""The `admob` command, from login to dashboard, and `report` for notebooks."""

from admob_pipeline.extra import require_extra
from admob_pipeline.notebook import report
from admob_pipeline.paths import expand_home
from source_admob.config import AdmobError, ConfigError

__all__ = ["AdmobError", "ConfigError", "expand_home", "report", "require_extra"]
