"""`pip install` ignores constraints.txt, so pyproject.toml alone must give a lab that works."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
OURS = ("lab", "tournament", "players")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
DECLARED = [
    Requirement(line)
    for lines in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    for line in lines
]


def imported_modules():
    for file in (file for package in OURS for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_each_package_that_is_imported_is_declared():
    installed = packages_distributions()
    modules = (set(imported_modules()) - set(OURS) - sys.stdlib_module_names) & installed.keys()
    used = {canonicalize_name(installed[module][0]) for module in modules}
    assert used - {canonicalize_name(each.name) for each in DECLARED} == set()


@pytest.mark.parametrize("name", ["textual", "distributed", "nono-py"])
def test_a_package_whose_private_or_alpha_parts_are_used_has_an_upper_bound(name):
    assert {each.specifier.contains("9999") for each in DECLARED if each.name == name} == {False}


@pytest.mark.parametrize(("system", "machine"), [("darwin", "x86_64"), ("darwin", "arm64"), ("linux", "x86_64")])
def test_the_pins_are_within_the_declared_bounds(system, machine):
    def applies(requirement):
        return not requirement.marker or requirement.marker.evaluate(
            {"sys_platform": system, "platform_machine": machine}
        )

    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if line and not line.startswith("#")]
    pins = {pin.name: str(pin.specifier).removeprefix("==") for pin in filter(applies, map(Requirement, lines))}
    wanted = [each for each in filter(applies, DECLARED) if canonicalize_name(each.name) in pins]
    assert [str(each) for each in wanted if pins[canonicalize_name(each.name)] not in each.specifier] == []
