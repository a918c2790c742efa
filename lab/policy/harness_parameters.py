"""What the harness says a parameter is, from the lab's own `players` package and never an author's."""

from typing import TYPE_CHECKING

from lab.process.our_players import load

if TYPE_CHECKING:
    from players import parameters
else:
    parameters = load("parameters")

DECLARATIONS_ENV_VAR = parameters.DECLARATIONS_ENV_VAR
VALUES_ENV_VAR = parameters.VALUES_ENV_VAR
Parameter = parameters.Parameter
Value = parameters.Value
declaration = parameters.declaration
written = parameters.written
