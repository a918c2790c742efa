"""FLE compiles each statement of a program anew whenever it runs, which is most of what a loop costs."""

import ast
from types import CodeType

from fle.env.namespace import FactorioNamespace

PROGRAM_FILE = "file"  # the name under which FLE compiles a program
# One of these is on the stack while a statement of a program runs, with the variables `node` and `eval_dict`.
STATEMENT_RUNNERS = [FactorioNamespace.execute_node.__code__]


def compile_once(tree: ast.Module | ast.Expression, filename: str, mode: str) -> CodeType:
    """`compile`, for the trees that FLE makes round one statement or expression. The code is kept on that node."""
    (node,) = tree.body if isinstance(tree, ast.Module) else [tree.body]
    kept = vars(node)
    if "compiled" not in kept:
        kept["compiled"] = compile(tree, filename, mode)
    return kept["compiled"]  # type: ignore[no-any-return]
