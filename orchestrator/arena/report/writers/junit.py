"""JUnit XML, which CI services show as a list of tests."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, TextIO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from arena.records import TrialKey
from arena.util.text import printable

Verdict = Literal["passed", "failure", "error", "skipped"]
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


@dataclass
class Case:
    suite: str
    group: str
    name: str
    verdict: Verdict = "passed"
    message: str = ""
    detail: str = ""
    seconds: float = 0.0


def trial_name(trial: TrialKey) -> str:
    return f"{trial.item}[{trial.repeat}]" if trial.repeat else trial.item


def write_junit(cases: list[Case], out: TextIO) -> None:
    suites = defaultdict(list)
    for case in cases:
        suites[printable(case.suite)].append(case)
    root = Element("testsuites", _totals("wirearena", cases))
    del root.attrib["skipped"]  # Jenkins' schema has it only on a suite
    for name, members in suites.items():
        suite = SubElement(root, "testsuite", _totals(name, members))
        for case in members:
            names = {"classname": f"{name}.{printable(case.group)}", "name": printable(case.name)}
            element = SubElement(suite, "testcase", names, time=f"{case.seconds:.3f}")
            if case.verdict != "passed":
                SubElement(element, case.verdict, message=printable(case.message)).text = printable(
                    case.detail
                )
    indent(root)
    print(tostring(root, "us-ascii").decode(), file=out)


def _totals(name: str, cases: list[Case]) -> dict[str, str]:
    counts = {total: sum(case.verdict == verdict for case in cases) for total, verdict in _COUNTS.items()}
    totals = {"name": name, "tests": len(cases), **counts, "time": f"{sum(c.seconds for c in cases):.3f}"}
    return {total: str(value) for total, value in totals.items()}
