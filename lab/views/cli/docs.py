"""The `lab docs` command."""

import json
import sys
from typing import Annotated, Literal

from cyclopts import Parameter

from lab.text import say

_API_DOCS = "api_docs"
_UNLIMITED = 200


def docs(
    *name: Annotated[str, Parameter(help=f"A tool, item, class or task; or tools, prices, tasks, map or {_API_DOCS}.")],
    search: Annotated[bool, Parameter(help="List the pages that have these words.")] = False,
    format: Annotated[Literal["text", "markdown", "json"], Parameter(help="How to print it.")] = "text",
) -> int:
    """Look up one of FLE's tools, an item's price and recipe, a task, or the map."""
    from lab.tools import reference
    from lab.tools.reference.page import Page, Table

    words = " ".join(name)
    if search:
        if not (pages := reference.search(words)):
            say(f"lab: No page of the reference has {words[:200]!r}.")
            return 1
        rows = [(each.name, each.kind, each.summary) for each in pages]
        data = {"pages": [dict(zip(("name", "kind", "summary"), row, strict=True)) for row in rows]}
        page = Page("search", "list", "Best first.", [Table(("Name", "Kind", "Summary"), rows)], data)
    elif words.casefold().replace("-", "_").replace(" ", "_") == _API_DOCS:
        text = _api_docs()
        print(json.dumps({"name": _API_DOCS, "text": text}) if format == "json" else text)
        return 0
    else:
        page = reference.look_up(words)

    if format == "json":
        print(json.dumps({"name": page.name, "kind": page.kind, "summary": page.summary} | page.data, indent=2))
    elif format == "markdown":
        print(page.markdown(), end="")
    else:
        from rich.console import Group

        from lab.views.text.reference import page_parts
        from lab.views.text.terminal import Terminal

        Terminal(width=None if sys.stdout.isatty() else _UNLIMITED).print(Group(*page_parts(page)))
    return 0


def _api_docs() -> str:
    """The manual that a policy gets in `welcome`. FLE writes it as it boots, which takes seconds."""
    import asyncio

    from lab.seat import ForkServer

    async def read() -> str:
        async with ForkServer() as forks:
            return await forks.api_docs()

    return asyncio.run(read())
