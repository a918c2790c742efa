"""FLE's groups of poles. It puts a network's poles in a set, where all have one hash, so it compares every pair."""

from math import fsum
from typing import Any, final

from fle.env.entities import ElectricityGroup, EntityStatus, Position

from lab.seat.patches.fast.listing.validation import Model


@final
class _SetMember:
    """Takes the same place in a set as its pole would, and is quicker to compare."""

    def __init__(self, pole: Model) -> None:
        self.pole = pole

    def __hash__(self) -> int:
        return hash(self.pole.electrical_id)


def group_poles(poles: list[Model]) -> list[Any]:
    networks: dict[object, list[Model]] = {}
    for pole in poles:
        networks.setdefault(pole.electrical_id, []).append(pole)
    return [_group(network, members) for network, members in networks.items()]


def _group(network: object, poles: list[Model]) -> Any:
    has_flow = any(pole.flow_rate > 0 for pole in poles)
    xs, ys = [pole.position.x for pole in poles], [pole.position.y for pole in poles]
    return ElectricityGroup(
        id=network,
        poles=[member.pole for member in {_SetMember(pole) for pole in poles}],
        status=EntityStatus.WORKING if has_flow else EntityStatus.NOT_PLUGGED_IN_ELECTRIC_NETWORK,
        position=Position(x=fsum(xs) / len(xs), y=fsum(ys) / len(ys)),
    )
