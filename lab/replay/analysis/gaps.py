"""Chooses the repair that would join an idle machine to what it lacks."""

from collections.abc import Iterator

from lab.replay.analysis.factory import Factory
from lab.replay.analysis.findings import Finding
from lab.replay.analysis.layout.pieces import Items, Node
from lab.replay.analysis.layout.repairs import Repair, repairs_by_node
from lab.replay.analysis.layout.routes import Side


def repair_for_cut_off(factory: Factory, inlets: list[Node], items: Items) -> Finding | None:
    """For a machine to which no route brings these items."""
    machine, supplied = inlets[0].piece, factory.reached_by(items)
    # An inserter that takes from this very machine may be the one that was meant to feed it.
    suspects = (
        machine.parts["out"].targets if "out" in machine.parts and (len(items) == 1 or not inlets[0].sources) else []
    )
    for repair in _repairs(factory, inlets, "sources"):
        if not any(giver in supplied for giver in repair.givers):
            continue
        is_free = any(node.piece is repair.turns for node in suspects) or _costs_nothing(factory, repair)
        if is_free and any(node.piece is not machine for node in _suppliers(factory, repair, items)):
            return repair.finding()
    return None


def repair_for_more(factory: Factory, inlets: list[Node], items: Items) -> tuple[Finding, float] | None:
    """For a machine that gets too few, while others cannot pass theirs on. With how many such machines are idle."""
    upstream, supplied = factory.around(inlets, "sources"), factory.reached_by(items)
    for repair in _repairs(factory, inlets, "sources"):
        if not any(giver in supplied and giver not in upstream for giver in repair.givers):
            continue
        makers = [node for node in _suppliers(factory, repair, items) if node not in upstream and node.part != "store"]
        unused = [node for node in makers if not factory.takers([node], items)]
        blocked = [node for node in makers if factory.work(node.piece).trouble == "output full"]
        if (spare := unused or (blocked if repair.joins_loose_ends else [])) and _costs_nothing(factory, repair):
            return repair.finding(), sum(1 - factory.work(node.piece).share for node in spare)
    return None


def repair_for_output(factory: Factory, outlets: list[Node], items: Items, is_cut_off: bool) -> Finding | None:
    downstream = factory.around(outlets, "targets")
    for repair in _repairs(factory, outlets, "targets"):
        if is_cut_off or repair.joins_loose_ends:
            takers = [*repair.takers, *factory.takers(repair.takers, items)]
            helps = any(node not in downstream and _would_take(factory, node, items) for node in takers)
            if helps and _costs_nothing(factory, repair):
                return repair.finding()
    return None


def _repairs(factory: Factory, nodes: list[Node], side: Side) -> Iterator[Repair]:
    """Those that would join something to what lies on this side, the likeliest first."""
    known, near = repairs_by_node(factory.layout), factory.around(nodes, side)
    found = {
        repair: None
        for node in near
        for repair in known.get(node, ())
        if node in (repair.takers if side == "sources" else repair.givers)
    }
    for repair in sorted(found, key=lambda repair: repair.rank):
        if factory.scene.details or repair.is_evident:
            yield repair


def _mixes_fluids(factory: Factory, repair: Repair) -> bool:
    boxes = [node for node in (*repair.givers, *repair.takers) if node.connections]
    joined = factory.around(boxes, "sources") | factory.around(boxes, "targets")
    return len({fluid for node in joined if len(node.gives | node.takes) == 1 for fluid in node.gives | node.takes}) > 1


def _suppliers(factory: Factory, repair: Repair, items: Items) -> list[Node]:
    own = [giver for giver in repair.givers if not items.isdisjoint(factory.gives(giver))]
    return own + factory.suppliers(repair.givers, items)


def _costs_nothing(factory: Factory, repair: Repair) -> bool:
    """This follows whole networks of pipes, so it is best asked last."""
    return not (factory.does_a_job(repair.turns) if repair.turns else _mixes_fluids(factory, repair))


def _would_take(factory: Factory, node: Node, items: Items) -> bool:
    """A machine that waits, or a chest with room that is not kept for something else."""
    if node.part != "store":
        waits = factory.work(node.piece).trouble in ("no input", "no fuel") and node.piece.type != "inserter"
        return waits and not items.isdisjoint(factory.needs(node))
    held = [factory.gives(each) for each in (node, *factory.suppliers([node], node.takes))]
    is_for_these = not any(held) or any(not items.isdisjoint(each) for each in held)
    return is_for_these and not items.isdisjoint(node.takes) and not factory.details(node.piece).is_full
