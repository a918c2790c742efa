"""Completes names in a program, from the stubs of FLE's API and the programs before it."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

_LOCK = threading.Lock()  # Jedi's caches are not safe for threads.
_MOST_EARLIER_CHARACTERS = 50_000


class Completion(NamedTuple):
    name: str
    typed: int  # how many characters before the cursor it replaces


def complete(before_cursor: str, earlier_programs: Sequence[str] = ()) -> list[Completion]:
    """Nothing is run. It can take a second the first time, so a view calls it in a thread."""
    import jedi

    context = ""
    for program in reversed(earlier_programs):
        if len(context) + len(program) <= _MOST_EARLIER_CHARACTERS:
            context = f"{program}\n{context}"
    source = f"from players.fle_api import *\n{context}{before_cursor}"
    with _LOCK:
        # An empty project, so that the files of the working folder, which no program can import, are not offered.
        project = jedi.Project("/", smart_sys_path=False)
        found = jedi.Script(source, project=project, environment=jedi.InterpreterEnvironment()).complete()
        named = [Completion(each.name, each.get_completion_prefix_length()) for each in found]
    return [each for each in named if not each.name.startswith("_") and each.name != "mro"]
