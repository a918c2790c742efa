"""The small and the large inputs that `commands` and `calls` are timed on. Each is made when it is first named."""

import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

MODULES, DATA_FILES = 300, 3_000
LONG_RUN_PLAYERS = 21  # which make 210 matches

# The commands that make an input, by its name in the folder.
_COMMANDS = {
    "my_bot.py": "new my_bot",
    "my_bot.toml": "new my_bot",
    "small-match": "match my_bot.py --out small-match",
    "small-run": "run my_bot.toml --out small-run",
    "engineer-match": "match engineer --out engineer-match",
    "long-run": "run long.toml --out long-run",
    "my_engineer.py": "new my_engineer --from engineer",
}
_MANY_FILES_POLICY = """
from pathlib import Path

from players.client import FunctionPolicy, main_for, param

{imports}

PLANS = sorted((Path(__file__).parent / "plans").glob("*.txt"))
REST = param("rest", 5, low=1, high=20)


def program(step, observation):
    plan = PLANS[step]
    return f"{{plan.read_text() if plan.exists() else ''}}\\nharvest_resource(ore, {{part_0.size_0(REST)}})"


main_for(lambda: FunctionPolicy(program))
"""


def make_inputs(words: Iterable[str], folder: Path, lab: Sequence[str]) -> None:
    """Those that these words of a command name. `lab` is the command that plays them."""
    for name in (word.partition(":")[0] for word in words):
        if (folder / name).exists():
            continue
        if name == "long.toml":
            _write_long_config(folder / name)
        elif name == "many/bot.py":
            _write_many_files(folder / name)
        elif command := _COMMANDS.get(name, "").split():
            make_inputs((word for word in command if word != name), folder, lab)
            subprocess.run([*lab, *command], cwd=folder, check=True, capture_output=True)


def _write_long_config(path: Path) -> None:
    baselines = ("idle", "handcraft", "burner")
    tables = (f'[[players]]\nname = "p{n}"\nbaseline = "{baselines[n % 3]}"' for n in range(LONG_RUN_PLAYERS))
    path.write_text("\n".join(["rounds = 1", *tables]))


def _write_many_files(policy: Path) -> None:
    """It imports every module and lists every data file, but plays little."""
    for name in ("parts", "plans"):
        (policy.parent / name).mkdir(parents=True)
    for number in range(MODULES):
        functions = (f"def size_{n}(rest):\n    return max(1, rest + {n})\n\n\n" for n in range(40))
        (policy.parent / f"parts/part_{number}.py").write_text(f"NUMBER = {number}\n\n\n{''.join(functions)}")
    for number in range(DATA_FILES):
        (policy.parent / f"plans/{number:04}.txt").write_text("ore = nearest(Resource.IronOre)\nmove_to(ore)")
    imports = "\n".join(f"from parts import part_{number}" for number in range(MODULES))
    policy.write_text(_MANY_FILES_POLICY.format(imports=imports))
