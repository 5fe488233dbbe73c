"""What the checks found, and how it is shown as text and as JSON."""

import json
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

WIDTH = 120
INDENT = " " * len("  problem  ")


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"  # Syncs work, but this is worth knowing or reporting.
    PROBLEM = "problem"  # A sync would fail.
    UNKNOWN = "unknown"  # This run couldn't settle it.


@dataclass(frozen=True)
class Finding:
    """All of it is posted in public, so `text` and `figures` hold only our own words, field names, shares and counts.

    Words from anywhere else belong in `quote`, which is scrubbed before it is shown.
    """

    check: str
    verdict: Verdict
    text: str
    figures: Mapping[str, Any] = field(default_factory=dict)
    quote: str | None = None


@dataclass(frozen=True)
class Diagnosis:
    versions: Mapping[str, str]
    findings: Mapping[str, list[Finding]]  # By subject, such as "Login 1" or "Account 2".

    @property
    def problems(self) -> int:
        return sum(finding.verdict is Verdict.PROBLEM for found in self.findings.values() for finding in found)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def as_json(diagnosis: Diagnosis) -> str:
    findings = [
        {"subject": subject, **asdict(finding)} for subject, found in diagnosis.findings.items() for finding in found
    ]
    answer = {"syncs_will_work": not diagnosis.problems, "versions": diagnosis.versions, "findings": findings}
    return json.dumps(answer, indent=2)


def as_lines(diagnosis: Diagnosis) -> Iterator[str]:
    yield ", ".join(f"{name} {version}" for name, version in diagnosis.versions.items())
    for subject, found in diagnosis.findings.items():
        yield from ("", subject)
        for finding in sorted(found, key=lambda finding: finding.verdict is not Verdict.PROBLEM):
            yield from _finding_lines(finding)
    yield ""
    if diagnosis.problems:
        yield f"Syncs won't work: see the {counted(diagnosis.problems, 'problem')} above."
    else:
        yield "Syncs will work."
    yield "This output has no token, id, name or amount, so you can post it in a bug report."


def _finding_lines(finding: Finding) -> Iterator[str]:
    yield from _wrapped(finding.text, f"  {finding.verdict}".ljust(len(INDENT)))
    if finding.quote:
        yield from _wrapped(finding.quote, INDENT)


def _wrapped(text: str, start: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, initial_indent=start, subsequent_indent=INDENT, break_on_hyphens=False)
