"""Which machines stand still, and why, in an author's words."""

from collections import defaultdict
from typing import NamedTuple

from lab.replay.scene import Machine, Scene


class Reason(NamedTuple):
    words: str
    lasting: bool  # it will not clear until a program does something


_REASONS = {
    "no_fuel": Reason("no fuel", True),
    "no_power": Reason("no power", True),
    "not_plugged_in_electric_network": Reason("no power", True),
    "no_recipe": Reason("no recipe", True),
    "no_minable_resources": Reason("no ore", True),
    "not_connected": Reason("unconnected", True),
    "low_power": Reason("low power", False),
    "full_output": Reason("output full", False),
    "full_burnt_result_output": Reason("output full", False),
    "waiting_for_space_in_destination": Reason("output full", False),
    "no_ingredients": Reason("no input", False),
    "item_ingredient_shortage": Reason("no input", False),
    "missing_science_packs": Reason("no input", False),
    "no_input_fluid": Reason("no fluid", False),
    "low_input_fluid": Reason("no fluid", False),
    "fluid_ingredient_shortage": Reason("no fluid", False),
    "missing_required_fluid": Reason("no fluid", False),
}


class Stall(NamedTuple):
    reason: Reason
    name: str
    machines: list[Machine]


def why_stalled(machine: Machine) -> Reason | None:
    reason = _REASONS.get(machine.status or "")
    if reason and not reason.lasting and machine.name.endswith("inserter"):
        return None  # in a healthy factory, inserters wait most of the time
    return reason


def stalls(scene: Scene) -> list[Stall]:
    """Grouped by reason and kind of machine, the worst first."""
    groups: dict[tuple[Reason, str], list[Machine]] = defaultdict(list)
    for machine in scene.entities:
        if reason := why_stalled(machine):
            groups[reason, machine.name].append(machine)
    found = [Stall(reason, name, machines) for (reason, name), machines in groups.items()]
    return sorted(found, key=lambda stall: (not stall.reason.lasting, -len(stall.machines)))
