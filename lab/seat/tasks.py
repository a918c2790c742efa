"""The tasks that a seat can play, listed here so that checking a key does not cost FLE's import."""

OPEN_PLAY = "open_play"

# FLE's own spelling, "sufuric" included.
THROUGHPUT_TASK_KEYS = (
    "advanced_circuit_throughput",
    "automation_science_pack_throughput",
    "battery_throughput",
    "chemical_science_pack_throughput",
    "crude_oil_throughput",
    "electronic_circuit_throughput",
    "engine_unit_throughput",
    "inserter_throughput",
    "iron_gear_wheel_throughput",
    "iron_ore_throughput",
    "iron_plate_throughput",
    "logistics_science_pack_throughput",
    "low_density_structure_throughput",
    "military_science_pack_throughput",
    "petroleum_gas_throughput",
    "piercing_round_throughput",
    "plastic_bar_throughput",
    "processing_unit_throughput",
    "production_science_pack_throughput",
    "steel_plate_throughput",
    "stone_wall_throughput",
    "sufuric_acid_throughput",
    "sulfur_throughput",
    "utility_science_pack_throughput",
)

TASK_KEYS = (OPEN_PLAY, *THROUGHPUT_TASK_KEYS)
