"""Has FLE's `get_entities` leave its second half to `listing`, when the reply is one of the embedded engine's."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from lab.seat.patches.fast.listing.arranging import arrange, models_of
from lab.seat.patches.fast.listing.validation import Model
from lab.seat.patches.fast.replies import Listing


class _Lister:
    """Stands for the tool in its own `__call__`. It keeps a `Listing`, and FLE is told that nothing was found."""

    def __init__(self, tool: Any) -> None:
        self._tool = tool
        self.listing: Listing | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tool, name)

    def execute(self, *arguments: Any) -> tuple[Any, Any]:
        reply, elapsed = self._tool.execute(*arguments)
        if type(reply) is Listing:
            self.listing, reply = reply, None
        return reply, elapsed


def finishing(stock_call: Callable[..., list[Model]]) -> Callable[..., list[Model]]:
    """Wraps `GetEntities.__call__`, which still checks the arguments, waits and sends the command."""

    @wraps(stock_call)
    def call(tool: object, *arguments: Any, **keywords: Any) -> list[Model]:
        found = stock_call(lister := _Lister(tool), *arguments, **keywords)
        if lister.listing is None:
            return found
        return arrange(models_of(lister.listing), *arguments, **keywords)

    return call
