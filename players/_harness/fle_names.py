"""Written by `python -m scripts.reference` from FLE 0.3.0. Do not edit."""

TOOLS = """
can_place_entity connect_entities craft_item extract_item get_connection_amount get_entities get_entity
get_prototype_recipe get_research_progress get_resource_patch harvest_resource insert_item inspect_inventory
launch_rocket move_to nearest nearest_buildable pickup_entity place_entity place_entity_next_to rotate_entity score
send_message set_entity_recipe set_research sleep log
""".split()  # noqa: SIM905
VALUES = """
ABOVE Accumulator AdvancedAssemblingMachine Ammo AssemblingMachine AssemblingMachine1 AssemblingMachine2
AssemblingMachine3 BELOW BOTTOM BeltGroup BigElectricPole Boiler BoundingBox BuildingBox BurnerInserter
BurnerMiningDrill BurnerType Centrifuge ChemicalPlant Chest DOWN Dimensions Direction EAST Electric ElectricFurnace
ElectricMiningDrill ElectricalProducer ElectricityGroup ElectricityPole EnergySource Entity EntityCore EntityGroup
EntityInfo EntityStatus ExpressInserter ExpressSplitter ExpressTransportBelt ExpressUndergroundBelt FastInserter
FastSplitter FastTransportBelt FastUndergroundBelt FilterInserter Filtered FirearmMagazine FluidHandler Furnace Gate
Generator GunTurret HeatExchanger HeatPipe IndexedPosition Ingredient Inserter InspectionResults Inventory IronChest
IronGearWheel LEFT Lab LongHandedInserter MediumElectricPole MiningDrill MultiFluidHandler NuclearReactor OffshorePump
OilRefinery PiercingRoundsMagazine Pipe PipeGroup Position Product Prototype Pump PumpJack RIGHT Radar Rail Reactor
Recipe RecipeName Resource ResourcePatch Rocket RocketSilo SmallElectricPole SmallLamp SolarPanel Splitter
StackFilterInserter StackInserter StaticEntity SteamEngine SteelChest SteelFurnace StoneFurnace StoneWall StorageTank
TOP Technology TileDimensions TransportBelt UP UndergroundBelt UndergroundPipe WEST WallGroup WoodenChest
player_location prototype_by_name
""".split()  # noqa: SIM905
FROM_LIBRARY = {
    "ceil": "math",
    "cos": "math",
    "floor": "math",
    "pi": "math",
    "sin": "math",
    "sqrt": "math",
    "tan": "math",
    "Dict": "typing",
    "List": "typing",
    "Optional": "typing",
    "Set": "typing",
    "Tuple": "typing",
    "Union": "typing",
}
