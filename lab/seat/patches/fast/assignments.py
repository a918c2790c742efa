"""FLE's way of running an assignment. To find the names that one has added, FLE makes two sets of all 450 or so."""

import ast
from typing import Any

from fle.env.namespace import wrap_for_serialization

from lab.seat.patches.required.compiling import PROGRAM_FILE, STATEMENT_RUNNERS, compile_once


def assign(namespace: Any, node: ast.Assign, eval_dict: dict[str, Any]) -> bool:
    namespace.line_value = node.lineno
    before = list(eval_dict)
    exec(compile_once(ast.Module([node], []), PROGRAM_FILE, "exec"), eval_dict)
    names = {target.id for target in node.targets if isinstance(target, ast.Name)}
    if list(eval_dict) != before:
        names.update(set(eval_dict.keys()) - set(before))
    for name in names:
        if name in eval_dict and not name.startswith("_"):
            namespace.persistent_vars[name] = wrap_for_serialization(value := eval_dict[name])
            setattr(namespace, name, value)
    return True


STATEMENT_RUNNERS.append(assign.__code__)
