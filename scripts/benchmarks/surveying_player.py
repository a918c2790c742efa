"""Reads far more than it builds: it surveys the map, tries building sites, and moves what it has built.

Many of its calls fail, and it catches the errors, as search-based policies do.
"""

from players.client import Json, Policy, main_for

HELPERS = """
import random

ORES = [Resource.IronOre, Resource.CopperOre, Resource.Coal, Resource.Stone]

def sites(ore, count):
    box = get_resource_patch(ore, nearest(ore)).bounding_box
    for _ in range(count):
        x, y = random.uniform(box.left_top.x, box.right_bottom.x), random.uniform(box.left_top.y, box.right_bottom.y)
        yield Position(x=round(x), y=round(y))

def crowding(site):
    return len(get_entities(position=site, radius=5))

def settle(ore):
    site = min(sites(ore, 12), key=crowding)
    move_to(site.down(4))
    drill = place_entity(Prototype.ElectricMiningDrill, Direction.UP, site)
    pole = place_entity_next_to(Prototype.MediumElectricPole, drill.position, Direction.RIGHT)
    connect_entities(drill.drop_position, drill.drop_position.up(5), Prototype.TransportBelt)
    return pole

def survey():
    notes = []
    for ore in ORES:
        try:
            notes.append(settle(ore).position)
        except Exception as error:
            notes.append(str(error)[:40])
    drills = get_entities(Prototype.ElectricMiningDrill)
    for drill in random.sample(drills, len(drills) // 8):
        move_to(drill.position.down(3))
        pickup_entity(rotate_entity(drill, Direction.LEFT))
    return notes
"""


class SurveyingPolicy(Policy):
    def program(self, step: int, observation: Json) -> str:
        return ("" if step else HELPERS) + "print(survey())\n"


if __name__ == "__main__":
    main_for(SurveyingPolicy)
