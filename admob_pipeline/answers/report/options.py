"""The options of `report`, declared once for the command, the MCP tool and the notebook's function.

It imports no library, since the notebook's function is defined even where the `pipeline` extra isn't installed.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date
from inspect import Parameter, signature
from typing import Annotated, Any, NamedTuple, TypeVar, get_args

Names = str | Sequence[str]  # With commas between them, or as a list.
Function = TypeVar("Function", bound=Callable[..., Any])


class Option(NamedTuple):
    name: str  # On the command line and in MCP. Python can't have an argument called "from".
    kind: type  # What the command line and MCP take: str, int, bool, list (of names) or dict (of such lists).
    metavar: str | None
    help: str


@dataclass(frozen=True, kw_only=True)
class Options:
    by: Annotated[
        Names,
        Option("by", list, "NAMES", "What to split by, such as app, country, account, date, month or quarter."),
    ] = ()
    metrics: Annotated[
        Names,
        Option("metrics", list, "NAMES", "By default: earnings, impressions, clicks and ecpm."),
    ] = ()
    filters: Annotated[
        Mapping[str, Names] | None,
        Option("filter", dict, "NAME=VALUES", "The values of a dimension to keep, such as US,CA for country."),
    ] = None
    month: Annotated[
        str | None,
        Option("month", str, "PERIOD", "The period, as a month, a quarter or a year: 2026-11, 2026-Q4 or 2026."),
    ] = None
    start: Annotated[
        str | date | None,
        Option("from", str, "DAY", "The period's first day, such as 2026-11-01."),
    ] = None
    end: Annotated[
        str | date | None,
        Option("to", str, "DAY", "The period's last day. By default, today."),
    ] = None
    last: Annotated[
        int | None,
        Option("last", int, "DAYS", "The period, as so many days before today. By default, 30."),
    ] = None
    compare: Annotated[
        bool,
        Option("compare", bool, None, "Set each row beside the period before, with its change."),
    ] = False
    against: Annotated[
        str | None,
        Option("against", str, "PERIOD", "Compare with last-year, a day, a month, a quarter, a year, or FIRST..LAST."),
    ] = None
    sort: Annotated[
        str | None,
        Option("sort", str, "COLUMN", "A column such as ecpm or app, or change:asc for the largest losses."),
    ] = None
    currency: Annotated[
        str | None,
        Option("currency", str, "CODE", "A currency, such as USD, to which AdMob converts earnings."),
    ] = None
    type: Annotated[
        str,
        Option("type", str, "TYPE", "mediation (all revenue, and the default), network (a part of it) or campaign."),
    ] = "mediation"


def takes_options(annotate: Callable[[Option], Any] | None = None) -> Callable[[Function], Function]:
    """Lists each option in the signature of a function that takes them as `**options`.

    Typer and the MCP SDK read signatures. `annotate` describes an option to one of them, which passes None for one
    that is unset.
    """

    def decorate(function: Function) -> Function:
        options = []
        for field in fields(Options):
            python_type, option = get_args(field.type)
            annotation, default = (annotate(option), None) if annotate else (python_type, field.default)
            options.append(Parameter(field.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
        declared = signature(function)
        own = list(declared.parameters.values())[:-1]
        leading = [parameter for parameter in own if parameter.kind is not Parameter.KEYWORD_ONLY]
        function.__signature__ = declared.replace(  # type: ignore[attr-defined]
            parameters=[*leading, *options, *own[len(leading) :]]
        )
        return function

    return decorate


def given(options: Mapping[str, Any]) -> Options:
    """None stands for an option that is unset."""
    return Options(**{name: value for name, value in options.items() if value is not None})
