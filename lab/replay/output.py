"""FLE's output, made readable. It reports each print as its line number and the repr of its arguments."""

import ast
import re

from rich.highlighter import ReprHighlighter
from rich.text import Text

from lab.text import plain

_PRINT = re.compile(r"^(\d+): (\(.*\))$", re.MULTILINE)
# A failing bare call is reported without the heading that other errors get.
_ERROR = re.compile(r"^(\d{1,6}): (?:Error occurred|\n[\w.]+:)", re.MULTILINE)
_BLAMED_LINE = re.compile(r"^\s*Line (\d{1,6}):", re.MULTILINE)


def readable(output: str) -> str:
    """`3: ('plates:', 8)` becomes `3: plates: 8`, and an error gets its line breaks back."""
    return plain(_PRINT.sub(_as_printed, output)).rstrip()


def highlighted(output: str, *, error: bool) -> Text:
    """With `error`, the failure is red and what was printed before it is not."""
    text = readable(output)
    marker = _ERROR.search(text)
    cut = len(text) if not error else marker.start() if marker else text.rfind("\n") + 1
    return Text.assemble(ReprHighlighter()(text[:cut]), (text[cut:], "red"), tab_size=2)


def blamed_lines(output: str) -> set[int]:
    text = readable(output)
    return {int(line) for line in _BLAMED_LINE.findall(text) or _ERROR.findall(text)}


def _as_printed(found: re.Match[str]) -> str:
    try:
        values = ast.literal_eval(found[2])
        return f"{found[1]}: {' '.join(map(str, values))}" if isinstance(values, tuple) else found[0]
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return found[0]  # the reprs of entities are no literals, and read well enough
