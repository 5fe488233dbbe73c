"""The Airbyte source for Google AdMob. It exports `SourceAdmob`."""

from typing import Any

__all__ = ["SourceAdmob"]


def __getattr__(name: str) -> Any:
    """Imports the source only when it is asked for, since `source_admob.config` must load without the CDK."""
    if name != "SourceAdmob":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from source_admob.source import SourceAdmob

    return SourceAdmob
