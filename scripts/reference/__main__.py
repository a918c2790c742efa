import sys
from pathlib import Path

import msgspec

from scripts.reference.reading import read_fle
from scripts.reference.stubs import names_module, stub

ROOT = Path(__file__).parents[2]


def main(folder: Path) -> None:
    facts = read_fle()
    generated = {
        "lab/tools/reference/fle.json": msgspec.json.format(msgspec.json.encode(facts), indent=1).decode() + "\n",
        "players/fle_api.pyi": stub(facts),
        "players/_harness/fle_names.py": names_module(facts),
    }
    for name, text in generated.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT)
