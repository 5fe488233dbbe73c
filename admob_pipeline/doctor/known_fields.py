"""The fields that Google's discovery documents give each reply. A test compares the two."""

from collections.abc import Iterator, Mapping
from typing import Any

# Each field's own fields, or None where there is nothing to look into: a plain value, or an object keyed by ids.
Fields = Mapping[str, Any]


def _plain(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split())


VALUE_KEYS = ("microsValue", "integerValue", "doubleValue")
WARNING_TYPES = ("DATA_BEFORE_ACCOUNT_TIMEZONE_CHANGE", "DATA_DELAYED", "OTHER", "REPORT_CURRENCY_NOT_ACCOUNT_CURRENCY")

REPORT_PARTS: Fields = {
    "header": _plain("dateRange reportingTimeZone") | {"localizationSettings": _plain("currencyCode languageCode")},
    "footer": _plain("matchingRowCount") | {"warnings": _plain("type description")},
}

# In snake case, as the connector hands items over.
LIST_ITEMS: Mapping[str, Fields] = {
    "apps": {
        **_plain("name app_id platform app_approval_state"),
        "manual_app_info": _plain("display_name"),
        "linked_app_info": _plain("app_store_id display_name android_app_stores"),
    },
    "ad_units": {
        **_plain("name ad_unit_id app_id display_name ad_format ad_types"),
        "reward_settings": _plain("unit_amount unit_type"),
    },
    "ad_sources": _plain("name ad_source_id title"),
    "adapters": {
        **_plain("name adapter_id title platform formats"),
        "adapter_config_metadata": _plain("adapter_config_metadata_id adapter_config_metadata_label is_required"),
    },
    "mediation_groups": {
        **_plain("name mediation_group_id display_name state mediation_ab_experiment_state mediation_group_lines"),
        "targeting": _plain("platform format ad_unit_ids targeted_region_codes excluded_region_codes idfa_targeting"),
    },
    "ad_unit_mappings": _plain("name adapter_id display_name state ad_unit_configurations"),
}


def unknown_fields(value: Any, known: Fields | None, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The path of each member of `value` that isn't in `known`. What such a member holds isn't looked at."""
    if known is None:
        return
    if isinstance(value, list):
        for item in value:
            yield from unknown_fields(item, known, path)
    elif isinstance(value, Mapping):
        for name, member in value.items():
            if name in known:
                yield from unknown_fields(member, known[name], (*path, name))
            else:
                yield (*path, name)
