"""Quicker ways to FLE's own results. Modules are this package's. Each saves at least 3% of some benchmark episode.

On every world, installed by `speedups`. Odd input still goes to FLE:

| Change | Module |
|---|---|
| Writing a command's arguments, and reading a failure | `replies` |
| Decoding a Lua table | `decoder` |
| A call of a program's function gets only the globals that it can see | `functions` |
| An assignment outside functions | `assignments` |
| Making positions and entities | `models` |

On the embedded engine only, installed by `shortcuts`:

| Change | Module |
|---|---|
| `dump` takes linear time, and prices are worked out once | `shortcuts.lua` |
| A walk moves the character once | `walking.lua` |
| `connect_entities` describes a belt once, not twice | `laying_belts.lua` |
| Entities are described from the simulation, as JSON, and encoded only when they change | `direct.describer` |
| The usual cases of nine actions skip FLE's Lua: they are listed in `direct.commands` | `direct.actions` |
| `get_entities` makes its models and groups from that JSON, in linear time | `entity_lists`, `listing` |
| An observation reuses the models of unchanged entities | `lab.seat.host.entity_reader` |
"""

from lab.compiled import built_folders

__path__[:0] = built_folders(__name__)
