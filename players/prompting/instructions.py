"""What the model is told once: the rules, the form of a reply, and the strategy. It is the same at every step."""

from players import fle_helpers as H
from players.client import Json
from players.prompting.reply import NOTE_LENGTH, SAY_LENGTH

DEFAULT_STRATEGY = """\
Get machines running early, since only game time that passes while they run earns anything.
1. Put a row of 10 burner drills on iron ore, each dropping into a stone furnace, and fuel them all.
2. Put drills on coal, each dropping into a wooden chest, so that you never run out of fuel.
3. Mine stone, craft more furnaces, and add rows on iron and copper while you have drills left.
4. From then on tour the rows: empty the furnaces, refuel what is stalled, and craft spare plates into gears
and circuits, which are worth more than their parts.
If the task names one item, build only the chain that makes it, and leave it fuelled: only machines' output counts.
Mend an error before you build more. End each program by sleeping for most of the time that it has left."""

# Also the last words of each question, since a small model follows what it read last.
REPLY_REQUEST = """\
Reply with your program in one JSON object and nothing else, in this form:
{"code": "sleep(30)\\nprint(inspect_inventory())", "say": "Taking stock.", "note": "Refuel next."}"""

_RULES = """\
You play Factorio by writing one Python program at each of {steps} steps.
Your task: {goal}

- The game's functions, Prototype, Resource, Direction and Position are in scope. Import nothing.
- Variables and functions are kept between steps, unless their names start with an underscore.
- A program stops at its first error, or after {game_seconds:g} game seconds. What it did until then stays done.
- Machines work only while game time passes: sleep(60) waits for 60 game seconds.
- Walk to within 10 tiles of a place before you build there. x grows to the east and y to the south.
- You see only what you print, at the next step.

An example of a program:
ore = nearest(Resource.IronOre)
move_to(ore)
drill = place_entity(Prototype.BurnerMiningDrill, direction=Direction.DOWN, position=ore)
furnace = place_entity(Prototype.StoneFurnace, position=drill.drop_position)
insert_item(Prototype.Coal, drill, quantity=20)
insert_item(Prototype.Coal, furnace, quantity=20)
sleep(60)
print(extract_item(Prototype.IronPlate, furnace, quantity=50))

Your strategy:
{strategy}

In your reply, "code" is the program. "say" is a line for spectators, of up to {say} characters.
"note", of up to {note}, is private and comes back to you at the next step.
{request}"""


def instructions(welcome: Json, strategy: str) -> str:
    episode, task = welcome["episode"], welcome["task"]
    return _RULES.format(
        steps=episode["max_steps"],
        goal=" ".join(H.get_in(task, key, default="") for key in ("goal_description", "agent_instructions")).strip(),
        game_seconds=episode["program_timeout_seconds"] * episode["game_speed"],
        strategy=strategy,
        request=REPLY_REQUEST,
        say=SAY_LENGTH,
        note=NOTE_LENGTH,
    )
