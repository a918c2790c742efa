"""A plan as the builder takes it: phases of pieces in walking order, each piece with a place to stand."""

from collections import defaultdict
from math import dist

from players.engineer.builder import Job, Site, Stop
from players.engineer.geometry import Area, Tile
from players.engineer.layout import TUNNEL, Piece, bill_of
from players.engineer.planner import Plan
from players.engineer.recipes import DRILL, PUMPJACK
from players.engineer.shortfall import shortfall
from players.engineer.workshop import Workshop

REACH = 9  # the character's is 10, but a walk may end a little off
CELL = 11  # the side of a square that can be built from its middle
MOST_SITES = 3600  # in one program, which may have 65,536 characters
SOURCES = DRILL.name, PUMPJACK.name, "offshore-pump", "boiler"


class Schedule:
    def __init__(self, plan: Plan, workshop: Workshop) -> None:
        self._goal, self._crafts = f"{plan.factory.rate:.4g} {plan.factory.product} a minute", workshop.crafts
        own, pieces = workshop.pieces(plan.stations), plan.layout.pieces
        tunnels = [piece for piece in pieces if piece.name == TUNNEL]
        self._free = plan.layout.vacant.union(*(plot.tiles() for plot in workshop.plots)) & plan.layout.terrain.land
        self._free.difference_update(*(piece.area.tiles() for piece in own))
        self._free.difference_update(*(tunnel.area.grown(1, 1).tiles() for tunnel in tunnels))
        self._stands: dict[Area, Tile] = {}

        # Tunnels need bare ground. Sources come last, so that nothing flows into a half-built belt or pipe.
        rest = [piece for piece in pieces if piece.name not in (TUNNEL, *SOURCES)]
        sources = [piece for piece in pieces if piece.name in SOURCES]
        self.phases = [self._sites(phase) for phase in (own, tunnels, rest, sources)]
        self._stops = [
            Stop(item, self._site(holder), drill and self._site(drill)) for item, holder, drill in plan.stations
        ]
        self._stops += [Stop("power", self._site(piece), None) for piece in own if piece.name == "boiler"]

    def job(self) -> Job:
        """What is left to do, or as much of it as one program can hold."""
        bill = bill_of(site for phase in self.phases for site in phase)
        needed = shortfall({**bill, "coal": 1}, {}, self._crafts)
        phases, room = [], MOST_SITES
        for phase in self.phases:
            phases.append([tuple(site) for site in phase[:room]])
            room -= len(phases[-1])
        return Job(self._goal, phases, dict(bill), self._stops, {item: self._crafts[item] for item in needed})

    def cross_off(self, done: list[list[int]]) -> None:
        for phase, indices in zip(self.phases, done, strict=False):
            for index in sorted(indices, reverse=True):
                del phase[index]

    def _sites(self, pieces: list[Piece]) -> list[Site]:
        """Cell by cell, always the nearest one next."""
        by_stand = defaultdict(list)
        for site in map(self._site, pieces):
            by_stand[site.stand].append(site)
        sites, here = [], (0.0, 0.0)
        while by_stand:
            here = min(by_stand, key=lambda stand: dist(stand, here))
            sites += by_stand.pop(here)
        return sites

    def _site(self, piece: Piece) -> Site:
        x, y = piece.area.centre
        stand = self._stand_near(Area(int(x // CELL) * CELL + CELL // 2, int(y // CELL) * CELL + CELL // 2))
        if dist(Area(*stand).centre, (x, y)) > REACH:
            stand = self._stand_near(piece.area)
        length = max(piece.area.width, piece.area.height)
        return Site(piece.name, (x, y), piece.direction.name, Area(*stand).centre, piece.recipe, length)

    def _stand_near(self, area: Area) -> Tile:
        """The nearest tile on which nothing will be built."""
        radius = 0
        while area not in self._stands:
            if spots := [tile for tile in area.grown(radius, radius).tiles() if tile in self._free]:
                self._stands[area] = min(spots, key=lambda tile: dist(Area(*tile).centre, area.centre))
            radius += 1
        return self._stands[area]
