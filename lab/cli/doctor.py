"""`lab doctor`."""

from lab.cli.servers import Image
from lab.containers.names import FLE_IMAGE


def doctor(*, image: Image = FLE_IMAGE) -> int:
    """Check this machine, and say how to fix what is missing. Exits 1 only if no match could be played."""
    from lab.cli.findings import print_finding
    from lab.doctor import Verdict, examine

    verdicts = []
    for finding in examine(image):
        verdicts.append(finding.verdict)
        print_finding(finding)
    return int(Verdict.FAIL in verdicts)
