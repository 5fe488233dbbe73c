"""The resources that AdMob lists, and their paging."""

from collections.abc import Iterator
from typing import Any

from admob_sandbox.account import Account, digits
from admob_sandbox.facts import Studio
from admob_sandbox.inventory import AdUnit, Line
from admob_sandbox.market import AD_SOURCES, ADMOB_NETWORK, FORMATS, THIRD_PARTIES, AdSource
from admob_sandbox.messages import ApiError, Request

Resource = dict[str, Any]

DEFAULT_PAGE_SIZE = 10_000
LARGEST_PAGE_SIZE = 20_000


def page(request: Request, key: str, resources: list[Resource]) -> Resource:
    """One page of a list. An empty one is `{}`."""
    if "filter" in request.query:
        raise ApiError(501, "The sandbox doesn't filter lists.")
    size = request.query.get("pageSize", "0")
    if not (size.isdecimal() and len(size) <= 10):
        raise ApiError(400, f"Invalid value at 'page_size' (TYPE_INT32), \"{size}\"")
    mark = f"{digits(12, request.path)}+/="  # Like Google's tokens, it survives only if it is URL-encoded.
    starts = {"": 0} | {f"{mark}{start}": start for start in range(len(resources))}
    start = starts.get(request.query.get("pageToken", ""))
    if start is None:
        raise ApiError(400, "Invalid page token.")
    end = start + min(int(size) or DEFAULT_PAGE_SIZE, LARGEST_PAGE_SIZE)
    reply: Resource = {key: resources[start:end]} if resources else {}
    if end < len(resources):
        reply["nextPageToken"] = f"{mark}{end}"
    return reply


def publisher_account(account: Account) -> Resource:
    return {
        "name": f"accounts/{account.publisher_id}",
        "publisherId": account.publisher_id,
        "reportingTimeZone": account.time_zone,
        "currencyCode": account.currency_code,
    }


def apps(studio: Studio, request: Request) -> Iterator[Resource]:
    for app in studio.account.app_list():
        link: Resource = {"appStoreId": app.store_id, "displayName": app.name}
        if app.platform == "ANDROID" and _is_beta(request):
            link["androidAppStores"] = ["GOOGLE_PLAY_APP_STORE"]
        if app.listed:
            yield {
                "name": f"accounts/{request.publisher_id}/apps/{app.app_id.partition('~')[2]}",
                "appId": app.app_id,
                "platform": app.platform,
                "manualAppInfo": {"displayName": app.name},
                "linkedAppInfo": link,
                "appApprovalState": "APPROVED",
            }


def ad_units(studio: Studio, request: Request) -> Iterator[Resource]:
    for unit in _listed_units(studio):
        resource: Resource = {
            "name": _unit_name(studio, unit),
            "adUnitId": unit.ad_unit_id,
            "appId": unit.app.app_id,
            "displayName": unit.name,
            "adFormat": unit.group.format.name,
            "adTypes": unit.group.format.ad_types,
        }
        if unit.group.format.name == "REWARDED" and _is_beta(request):
            resource["rewardSettings"] = {"unitAmount": "50", "unitType": "coins"}
        yield resource


def ad_sources(studio: Studio, request: Request) -> Iterator[Resource]:
    for source in AD_SOURCES:
        yield {"name": _source_name(studio, source), "adSourceId": source.ad_source_id, "title": source.title}


def adapters(studio: Studio, request: Request) -> Iterator[Resource]:
    source = _parent(request, {_source_name(studio, source): source for source in AD_SOURCES})
    if source not in THIRD_PARTIES:
        return
    for platform in ("ANDROID", "IOS"):
        adapter_id = _adapter_id(source, platform)
        setting = {"adapterConfigMetadataId": f"{adapter_id}1", "adapterConfigMetadataLabel": "Placement ID"}
        yield {
            "name": f"{_source_name(studio, source)}/adapters/{adapter_id}",
            "adapterId": adapter_id,
            "title": f"{source.title} ({platform})",
            "platform": platform,
            "formats": [ad_format.name for ad_format in FORMATS],
            "adapterConfigMetadata": [setting | {"isRequired": True}],
        }


def mediation_groups(studio: Studio, request: Request) -> Iterator[Resource]:
    for group in dict.fromkeys(unit.group for unit in studio.units):
        units = [unit for unit in _listed_units(studio) if unit.group == group]
        lines = {}
        for line in group.lines:
            lines[line.line_id] = resource = dict[str, Any](
                id=line.line_id,
                displayName=line.name,
                adSourceId=line.source.ad_source_id,
                cpmMode="LIVE" if line.source.is_bidding else "MANUAL",
                cpmMicros=str(10_000 if line.source.is_bidding else round(group.format.ecpm * line.price * 1e6)),
                state="ENABLED",
                experimentVariant="ORIGINAL",
            )
            if line.source is not ADMOB_NETWORK:
                resource["adUnitMappings"] = {unit.ad_unit_id: _mapping_name(studio, unit, line) for unit in units}
        yield {
            "name": f"accounts/{request.publisher_id}/mediationGroups/{group.group_id}",
            "mediationGroupId": group.group_id,
            "displayName": group.name,
            "state": "ENABLED",
            "targeting": {
                "platform": group.platform,
                "format": group.format.name,
                "adUnitIds": [unit.ad_unit_id for unit in units],
            },
            "mediationGroupLines": lines,
            "mediationAbExperimentState": "NOT_RUNNING",
        }


def ad_unit_mappings(studio: Studio, request: Request) -> Iterator[Resource]:
    unit = _parent(request, {_unit_name(studio, unit): unit for unit in _listed_units(studio)})
    for line in unit.group.lines[1:]:
        adapter_id = _adapter_id(line.source, unit.app.platform)
        yield {
            "name": _mapping_name(studio, unit, line),
            "adapterId": adapter_id,
            "state": "ENABLED",
            "displayName": line.name,
            "adUnitConfigurations": {f"{adapter_id}1": f"placement-{digits(8, unit.ad_unit_id, line.line_id)}"},
        }


LISTS = {
    "apps": apps,
    "ad_units": ad_units,
    "ad_sources": ad_sources,
    "adapters": adapters,
    "mediation_groups": mediation_groups,
    "ad_unit_mappings": ad_unit_mappings,
}


def _is_beta(request: Request) -> bool:
    return request.path.startswith("/v1beta/")


def _parent(request: Request, by_name: dict[str, Any]) -> Any:
    name = "/".join(request.path.split("/")[2:-1])
    if name not in by_name:
        raise ApiError(404, "Requested entity was not found.")
    return by_name[name]


def _listed_units(studio: Studio) -> list[AdUnit]:
    return [unit for unit in studio.units if unit.app.listed]


def _unit_name(studio: Studio, unit: AdUnit) -> str:
    return f"accounts/{studio.account.publisher_id}/adUnits/{unit.ad_unit_id.partition('/')[2]}"


def _source_name(studio: Studio, source: AdSource) -> str:
    return f"accounts/{studio.account.publisher_id}/adSources/{source.ad_source_id}"


def _mapping_name(studio: Studio, unit: AdUnit, line: Line) -> str:
    return f"{_unit_name(studio, unit)}/adUnitMappings/{digits(10, unit.ad_unit_id, line.line_id)}"


def _adapter_id(source: AdSource, platform: str) -> str:
    return digits(5, source.ad_source_id, platform)
