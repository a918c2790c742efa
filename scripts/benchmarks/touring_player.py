"""Plays as strong hand-written policies do: a library of small functions in step 0, and then a tour in every step.

It feeds about 190 machines by hand, so its time goes to tens of thousands of small tool calls.
"""

from players.client import Json, Policy, main_for

LIBRARY = """
import time

P = Prototype
rows = {"iron": [], "copper": [], "coal": []}
steelworks, assemblers, boilers, chests = [], [], [], []
progress = {"chore": 0, "failures": 0}

def at(x, y):
    return Position(x=x, y=y)

def have(item):
    return inspect_inventory()[item]

def held(machine, item):
    return inspect_inventory(machine)[item]

def attempt(action, *arguments):
    try:
        return action(*arguments)
    except Exception:
        progress["failures"] += 1

def give(item, machine, count):
    count = min(count, have(item))
    if count > 0:
        attempt(insert_item, item, machine, count)

def take(item, machine, most=10000):
    count = min(held(machine, item), most)
    if count > 0:
        attempt(extract_item, item, machine, count)

def refuel(machine, kind, reserve=100):
    fuel = get_entity(kind, machine.position).fuel[P.Coal]
    if fuel < 10:
        give(P.Coal, machine, min(20 - fuel, (have(P.Coal) - reserve) // 20))

def gather_stone(count):
    if have(P.Stone) < count:
        move_to(nearest(Resource.Stone))
        harvest_resource(nearest(Resource.Stone), count - have(P.Stone))

def stock(item, count):
    missing = count - have(item)
    if missing > 0:
        craft_item(item, missing)

def stow_the_kit():
    belts = {P.TransportBelt: 500, P.UndergroundBelt: 100, P.Inserter: 50, P.BurnerInserter: 50, P.Pipe: 400}
    rest = {P.MediumElectricPole: 450, P.UndergroundPipe: 100, P.StorageTank: 10, P.PumpJack: 10, P.OilRefinery: 5}
    for x, load in enumerate([belts, rest]):
        chest = place_entity(P.WoodenChest, position=at(x + 2.5, 2.5))
        for item, count in load.items():
            give(item, chest, count)

def build_row(name, left, top):
    holder = P.IronChest if name == "coal" else P.StoneFurnace
    gather_stone(120)
    stock(P.BurnerMiningDrill, 12)
    stock(holder, 12)
    row = []
    for column in range(12):
        if column % 4 == 0:
            move_to(at(left + 2 * column + 3, top + 3.5))
        drill = place_entity(P.BurnerMiningDrill, Direction.DOWN, at(left + 2 * column, top))
        row.append((drill, place_entity(holder, position=drill.drop_position)))
        give(P.Coal, drill, 5)
        if name != "coal":
            give(P.Coal, row[-1][1], 3)
    rows[name].append(row)

def build_workshop():
    move_to(at(-7, 84))
    pump = place_entity(P.OffshorePump, position=at(-10.5, 84.5), direction=Direction.LEFT)
    boiler = place_entity(P.Boiler, position=at(-4.5, 87))
    connect_entities(pump, boiler, P.Pipe)
    boilers.append(boiler)
    engine = place_entity_next_to(P.SteamEngine, boiler.position, Direction.UP)
    move_to(at(-1, 79))
    place_entity_next_to(P.SteamEngine, engine.position, Direction.UP)
    place_entity(P.MediumElectricPole, position=at(-1.5, 81.5))
    recipes = [P.IronGearWheel] * 4 + [P.CopperCable] * 4 + [P.ElectronicCircuit] * 2
    for index, recipe in enumerate(recipes):
        x, y = 1.5 + 4 * (index % 2), 72.5 + 3 * (index // 2)
        move_to(at(8.5, y))
        machine = set_entity_recipe(place_entity(P.AssemblingMachine2, position=at(x, y)), recipe)
        assemblers.append((machine, recipe))
        if index % 2:
            place_entity(P.MediumElectricPole, position=at(3.5, y))

def build_steelworks():
    gather_stone(60)
    stock(P.StoneFurnace, 12)
    for index in range(12):
        move_to(at(10.5, 70 + 2 * index))
        steelworks.append(place_entity(P.StoneFurnace, position=at(13, 70 + 2 * index)))

def tend_row(name, index):
    product, most = {"iron": (P.IronPlate, 2000), "copper": (P.CopperPlate, 800), "coal": (P.Coal, 900)}[name]
    row = rows[name][index]
    move_to(row[6][0].position.down(3.5))
    room = most - have(product)
    for drill, holder in row:
        take(product, holder, room // 12)
        if name == "coal":
            refuel(drill, P.BurnerMiningDrill, 0)
        else:
            refuel(drill, P.BurnerMiningDrill)
            refuel(holder, P.StoneFurnace)

def tend_steelworks():
    move_to(at(10.5, 80))
    for furnace in steelworks:
        if have(P.SteelPlate) < 300:
            take(P.SteelPlate, furnace)
        give(P.IronPlate, furnace, 50 - held(furnace, P.IronPlate))
        refuel(furnace, P.StoneFurnace)

def tend_assemblers():
    inputs = {
        P.IronGearWheel: {P.IronPlate: 100},
        P.CopperCable: {P.CopperPlate: 50},
        P.ElectronicCircuit: {P.IronPlate: 66, P.CopperCable: 200},
    }
    move_to(at(8.5, 78))
    for boiler in boilers:
        give(P.Coal, boiler, 50 - get_entity(P.Boiler, boiler.position).fuel[P.Coal])
    for machine, product in assemblers:
        if have(product) < 400:
            take(product, machine)
        for item, count in inputs[product].items():
            give(item, machine, count - held(machine, item))

def store(item):
    if not chests or sum(inspect_inventory(chests[-1]).values()) > 1200:
        stock(P.IronChest, 1)
        move_to(at(3, 92))
        chests.append(place_entity(P.IronChest, position=at(0.5 + len(chests), 90.5)))
    give(item, chests[-1], have(item))

def craft_goods():
    carried = inspect_inventory()
    count = min(carried[P.IronGearWheel] // 10, carried[P.SteelPlate] // 2, (carried[P.IronPlate] - 50) // 15, 30)
    count = min(count, (carried[P.ElectronicCircuit] + carried[P.CopperCable] // 3) // 6)
    if count > 0:
        stock(P.ElectronicCircuit, 6 * count)
        craft_item(P.AssemblingMachine1, count)
        craft_item(P.AssemblingMachine2, count)
    if have(P.AssemblingMachine2) > 100:
        store(P.AssemblingMachine2)

def chores():
    plan = [(tend_row, "coal", index) for index in range(len(rows["coal"]))]
    plan += [(tend_row, "copper", index) for index in range(len(rows["copper"]))]
    for index in range(len(rows["iron"])):
        plan.append((tend_row, "iron", index))
        if assemblers:
            plan += [(tend_assemblers,), (craft_goods,)]
    return plan + [(tend_steelworks,)] * bool(steelworks)

def tour(until):
    while time.time() < until:
        plan = chores()
        attempt(*plan[progress["chore"] % len(plan)])
        progress["chore"] += 1
"""

# What to build at the start of each early step.
BUILDING = [
    'stow_the_kit()\nbuild_row("iron", 16, 71)',
    'build_row("coal", 16, -3)',
    'build_row("iron", 16, 76)\nbuild_row("copper", -70, 71)',
    'build_row("coal", 16, 2)\nbuild_workshop()',
    'build_row("iron", 16, 81)',
    'build_row("iron", 16, 86)\nbuild_steelworks()',
]


class TouringPolicy(Policy):
    def program(self, step: int, observation: Json) -> str:
        building = BUILDING[step] if step < len(BUILDING) else ""
        return f"{'' if step else LIBRARY}\nbegan = time.time()\n{building}\ntour(began + 40)\nprint(progress)\n"


if __name__ == "__main__":
    main_for(TouringPolicy)
