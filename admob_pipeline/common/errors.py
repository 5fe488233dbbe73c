"""The errors that a user can act on. They are the connector's own, so one `except` catches them all."""

from source_admob.config import AdmobError, ConfigError

__all__ = ["AdmobError", "ConfigError"]
