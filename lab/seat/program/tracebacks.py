"""The real traceback of a failed program, for its author.

FLE compiles every step under one file name, and a statement at a time. So its own report takes a line in a function
of an earlier step for a line of the present one, and has no line at all for a call that is a statement by itself.
"""

import ast
import traceback
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import groupby, islice
from types import CodeType
from typing import Any, NamedTuple

from fle.env import entities

from lab.seat.nested_code import without_wrapper
from lab.seat.patches.required.compiling import PROGRAM_FILE, STATEMENT_RUNNERS
from lab.seat.patches.required.namespace import as_exception

_SENT_LINES = "__sent_lines__"  # among the globals of code that `as_program` sent: its text by line
_TOOL_WRAPPER = "LuaScriptManager.setup_tools.<locals>.create_hook_wrapper.<locals>.wrapper"
_MOST_FRAMES, _MOST_CAUSES, _MOST_ITEMS = 30, 3, 6
_LONGEST_LINE, _LONGEST_MESSAGE = 300, 1500


class Frame(NamedTuple):
    step: int
    line: int
    function: str = ""  # none at a program's top level
    file: str = ""  # of the policy's, in place of a step, if `as_program` sent the code
    source: str = ""  # only with a file


class Sources:
    """The programs so far, and the step in which each of their functions was written."""

    def __init__(self) -> None:
        self.programs: dict[int, str] = {}
        self._steps: dict[tuple[object, ...], int] = {}

    def note_functions(self, step: int, statements: Iterable[ast.AST]) -> None:
        """`statements` have run, so they carry the code that `compile_once` made of them."""
        nodes, codes = list(statements), list[CodeType]()
        for node in nodes:
            if compiled := vars(node).get("compiled"):
                codes += _nested(compiled)
            else:
                nodes += ast.iter_child_nodes(node)
        for code in codes:
            self._steps[_identity(code)] = step
            codes += _nested(code)

    def report(self, step: int, failure: BaseException) -> tuple[str, list[int]]:
        """The traceback, and the lines of this step's program that were running."""
        frames, call = self._frames(step, failure)
        parts = [self._describe(frames, call, failure, step)]
        error = failure
        for _ in range(_MOST_CAUSES):
            cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
            if cause is None or not (earlier := self._frames(step, cause))[0]:  # Those inside FLE are noise.
                break
            link = "That caused this:" if error.__cause__ else "While that was being handled, this happened:"
            parts[:0] = [self._describe(*earlier, cause, step), link]
            error = cause
        return without_wrapper("\n\n".join(parts)), sorted({frame.line for frame in frames if frame.step == step})

    def _frames(self, step: int, error: BaseException) -> tuple[list[Frame], str]:
        """The program's own frames, and the call of a tool if the error came out of one."""
        frames: list[Frame] = []
        call, statement, scope = "", None, None
        for frame, line in traceback.walk_tb(error.__traceback__):
            code = frame.f_code
            if code in STATEMENT_RUNNERS:
                scope = scope or frame.f_locals["eval_dict"]
                if frame.f_locals["eval_dict"] is not scope:  # The error was kept from an earlier step.
                    break
                statement = Frame(step, frame.f_locals["node"].lineno)
            elif code.co_filename == PROGRAM_FILE and code.co_name == "<module>":
                statement = Frame(step, line) if line and frame.f_globals is scope else statement
            elif code.co_filename == PROGRAM_FILE and (origin := self._steps.get(_identity(code))) is not None:
                frames += [*filter(None, [statement]), Frame(origin, line or code.co_firstlineno, code.co_qualname)]
                call, statement = "", None
            elif type(lines := frame.f_globals.get(_SENT_LINES)) is dict:
                function = code.co_qualname.replace("<module>", "")
                sent = Frame(-1, line, function, str(frame.f_globals.get("__file__")), str(lines.get(line, "")))
                frames += [*filter(None, [statement]), sent]
                call, statement = "", None
            elif code.co_qualname == _TOOL_WRAPPER and not call:
                call = _call(*(frame.f_locals[name] for name in ("tool_name", "args", "kwargs")))
        return [*frames, *filter(None, [statement])], call

    def _describe(self, frames: list[Frame], call: str, error: BaseException, step: int) -> str:
        if not frames and isinstance(error, SyntaxError) and error.lineno:
            place = self._place(Frame(step, error.lineno))
            return f"Nothing ran:\n{place}\n{type(error).__name__}: {error.msg}"
        places = []
        for frame, repeats in groupby(frames):
            more = len(list(repeats)) - 1
            places.append(self._place(frame) + (f"\n  ({more:,} more of the same)" if more else ""))
        if len(places) > _MOST_FRAMES:
            half = _MOST_FRAMES // 2
            places[half:-half] = [f"  ({len(places) - _MOST_FRAMES:,} more calls)"]
        if call:
            places.append(f"  In the tool call\n    {call}")
        shown = error if isinstance(error, Exception) else as_exception(error)
        message = "".join(traceback.format_exception_only(shown)).rstrip()[:_LONGEST_MESSAGE]
        return "\n".join(["Traceback (most recent call last):", *places, message])

    def _place(self, frame: Frame) -> str:
        source = frame.source
        if not frame.file:
            # Not `splitlines`, which also breaks at characters that Python's parser does not.
            lines = self.programs[frame.step].replace("\r\n", "\n").replace("\r", "\n").split("\n")
            source = "".join(lines[frame.line - 1 : frame.line])
        function = f", in {frame.function.replace('.<locals>', '')}" if frame.function else ""
        where = frame.file or f"Step {frame.step}"
        return f"  {where}, line {frame.line}{function}\n    {source.strip()[:_LONGEST_LINE]}"


def _nested(code: CodeType) -> Iterator[CodeType]:
    return (constant for constant in code.co_consts if isinstance(constant, CodeType))


def _identity(code: CodeType) -> tuple[object, ...]:
    """FLE calls a copy of a function's code, so the object's own identity is lost."""
    constants = tuple(constant for constant in code.co_consts if not isinstance(constant, CodeType))
    return code.co_qualname, code.co_firstlineno, code.co_code, code.co_linetable, code.co_names, constants


def _call(tool: str, arguments: tuple[object, ...], keywords: dict[str, object]) -> str:
    parts = [*map(_brief, arguments), *(f"{name}={_brief(value)}" for name, value in keywords.items())]
    return f"{tool}({', '.join(parts)})"[:_LONGEST_MESSAGE]


def _brief(value: Any, depth: int = 2) -> str:
    """As a program would write it, or enough to recognise it. An entity's own repr takes many lines."""
    kind = type(value)
    if kind in (str, float, bool, type(None)) or (kind is int and value.bit_length() <= 64):
        return repr(value)[:_LONGEST_LINE]
    if isinstance(value, Enum):
        return f"{kind.__name__}.{value.name}"
    if kind is entities.Position:
        return f"Position(x={_brief(value.x)}, y={_brief(value.y)})"
    if kind in (list, tuple, set) and depth:
        items = [_brief(item, depth - 1) for item in islice(value, _MOST_ITEMS)] + ["..."] * (len(value) > _MOST_ITEMS)
        return ("[{}]" if kind is list else "({})" if kind is tuple else "{{{}}}").format(", ".join(items))
    if isinstance(value, entities.EntityCore | entities.EntityGroup):
        return f"<{value.name} at {_brief(value.position)}>"
    return f"<{kind.__name__}>"
