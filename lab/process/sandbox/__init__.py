"""Shutting the program process in. This module is light; `lock` is the part that loads the sandbox library."""

from lab.process.sandbox.support import confinement_problem

__all__ = ["confinement_problem"]
