"""What a check found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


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
