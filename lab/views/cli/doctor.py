"""`lab doctor`."""

from lab.containers.names import FLE_IMAGE
from lab.views.cli.servers import Image


def doctor(*, image: Image = FLE_IMAGE) -> int:
    """Check this machine, and say how to fix what is missing. Exits 1 only if no match could be played."""
    from lab.tools.doctor import Verdict, examine
    from lab.views.cli.findings import print_finding

    verdicts = []
    for finding in examine(image):
        verdicts.append(finding.verdict)
        print_finding(finding)
    return int(Verdict.FAIL in verdicts)
