"""The installed version, which the three commands share."""

from importlib.metadata import version

VERSION = version("airbyte-source-admob")
