"""Everything that the lab changes about FLE 0.3.0, whose files stay as they are.

| Hook | Where |
|---|---|
| Commands go to a `Link`, not to an `RCONClient` | `instance` |
| The tool clients sleep on that link | `instance` |
| Scripts and documentation load in one order on every file system | `instance` |
| Replies are written quickly and their unchanged parts kept, on the embedded engine | `shortcuts` |
| Replies are decoded quickly, with slpp for anything odd | `decoder` |
| Decoded entities are tidied quickly, by FLE for anything odd | `cleaner` |
| A statement in a loop is compiled once | `compiling` |
| A program's failure is known for a fact, and its output survives a timeout | `namespace` |
| A program can neither replace the evaluator nor print without end | `namespace` |
| The evaluator's silent habits are noticed, and left as they are | `habits` |
"""

from lab.seat.patches.instance import LabInstance, boot, boot_as_the_league_does
from lab.seat.patches.namespace import Evaluation, ProgramRefused, ProgramStopped, ProgramTimeout

__all__ = [
    "Evaluation",
    "LabInstance",
    "ProgramRefused",
    "ProgramStopped",
    "ProgramTimeout",
    "boot",
    "boot_as_the_league_does",
]
