"""How `lab doctor` and `lab check` print what they find."""

from textwrap import indent

from lab.text import plain
from lab.tools.doctor import Finding

_VERDICT_WIDTH, _SUBJECT_WIDTH = 6, 13


def print_finding(finding: Finding) -> None:
    text = indent(plain(f"{finding.detail}\n{finding.fix}").strip(), " " * (_VERDICT_WIDTH + _SUBJECT_WIDTH))
    print(f"{finding.verdict:<{_VERDICT_WIDTH}}{finding.subject:<{_SUBJECT_WIDTH}}{text.lstrip()}", flush=True)
