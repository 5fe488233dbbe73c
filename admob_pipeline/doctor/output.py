"""A diagnosis as text and as JSON."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import asdict

from admob_pipeline.doctor.findings import Diagnosis, Finding, Verdict, counted

WIDTH = 120
INDENT = " " * len("  problem  ")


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
