"""Checks of this machine, each with its fix. They change nothing and pull nothing."""

from lab.tools.doctor.checks import Finding, Verdict, examine

__all__ = ["Finding", "Verdict", "examine"]
