"""Reads, cleans and masks a config, for all three commands. It imports no CDK.

This and `source_admob.probe` are the only modules of the connector that the pipeline may import.
"""

from source_admob.config.cleaning import clean, is_loopback
from source_admob.config.coercion import unquoted
from source_admob.config.custom_reports import check_report
from source_admob.config.files import MAX_STATE_FILE_BYTES, read_config, read_json
from source_admob.config.manifest import load_manifest
from source_admob.config.secrets import CREDENTIALS, hide, hide_credentials, mask
from source_admob.errors import AdmobError, ConfigError
from source_admob.reports.calendar import KEPT_DAYS
from source_admob.reports.fields import DIMENSIONS, METRICS

__all__ = [
    "CREDENTIALS",
    "DIMENSIONS",
    "KEPT_DAYS",
    "MAX_STATE_FILE_BYTES",
    "METRICS",
    "AdmobError",
    "ConfigError",
    "check_report",
    "clean",
    "hide",
    "hide_credentials",
    "is_loopback",
    "load_manifest",
    "mask",
    "read_config",
    "read_json",
    "unquoted",
]
