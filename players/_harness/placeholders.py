"""Stand-ins for FLE's names in a policy's own process, which has no FLE. Each knows how a program would spell it."""

from collections.abc import Callable
from typing import NoReturn


class Placeholder:
    """A name such as `Prototype`, or an expression on one. The game works it out once `as_program` has sent it."""

    def __init__(self, template: str, *parts: object) -> None:
        self._template, self._parts = template, parts

    def _spelling(self, spell: Callable[[object], str]) -> str:
        return self._template.format(*map(spell, self._parts))

    def __repr__(self) -> str:
        return self._spelling(repr)

    def __getattr__(self, name: str) -> "Placeholder":
        if name.startswith("_"):
            raise AttributeError(name)
        return Placeholder(f"{{}}.{name}", self)

    def __call__(self, *args: object, **kwargs: object) -> "Placeholder":
        slots = ", ".join(["{}"] * len(args) + [f"{name}={{}}" for name in kwargs])
        return Placeholder(f"{{}}({slots})", self, *args, *kwargs.values())

    def __getitem__(self, key: object) -> "Placeholder":
        return Placeholder("{}[{}]", self, key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Placeholder) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def _has_no_value(self, *_: object) -> NoReturn:
        raise TypeError(f"{self!r} has a value only in the game. Use it in a function that as_program sends.")

    __bool__ = __iter__ = __index__ = __float__ = __lt__ = __le__ = __gt__ = __ge__ = _has_no_value


class ToolPlaceholder(Placeholder):
    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise RuntimeError(
            f"{self!r}() runs only in the game. Call it from a function and return as_program(function), "
            'or put it under `if __name__ == "__main__":` and return as_program(module).'
        )


def _define_operator(name: str, sign: str) -> None:
    setattr(Placeholder, f"__{name}__", lambda self, other: Placeholder(f"({{}} {sign} {{}})", self, other))
    setattr(Placeholder, f"__r{name}__", lambda self, other: Placeholder(f"({{}} {sign} {{}})", other, self))


for _operator in {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "or": "|"}.items():
    _define_operator(*_operator)
