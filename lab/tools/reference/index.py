"""Finds pages by the names that people type: `iron plates`, `Prototype.IronPlate`, `green circuit`."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import cache, partial

from lab.engine.prototypes import FLUIDS, ITEMS, RECIPES, TECHNOLOGIES
from lab.tools.reference import api_pages, item_pages, world_pages
from lab.tools.reference.facts import facts
from lab.tools.reference.page import Block, Page, Table, listed
from tournament.errors import LabError

_LONGEST_NAME = 200
_MOST_SUGGESTIONS = 6
_NICKNAMES = {
    "green circuit": "electronic-circuit",
    "red circuit": "advanced-circuit",
    "blue circuit": "processing-unit",
    "red science": "automation-science-pack",
    "green science": "logistic-science-pack",
    "blue science": "chemical-science-pack",
    "military science": "military-science-pack",
    "purple science": "production-science-pack",
    "yellow science": "utility-science-pack",
    "belt": "transport-belt",
    "gear": "iron-gear-wheel",
    "steel": "steel-plate",
    "plastic": "plastic-bar",
    "oil": "crude-oil",
    "sulfuric acid throughput": "sufuric_acid_throughput",
}

MakePage = Callable[[], Page]


def look_up(name: str) -> Page:
    """The page of that name, or with no name the contents. Raises LabError with the nearest names."""
    if len(name) > _LONGEST_NAME:
        raise LabError(f"A name in the reference has at most {_LONGEST_NAME} characters.")
    if not name.strip():
        return _contents()
    if make := _find(name):
        return make()
    nearest = [page.name for page in search(name, in_text=False)[:_MOST_SUGGESTIONS]]
    hint = f"Did you mean {' or '.join(filter(None, [', '.join(nearest[:-1]), nearest[-1]]))}?" if nearest else ""
    raise LabError(
        f"The reference has nothing called {name!r}. {hint or '`lab docs --search WORD` searches its text.'}"
    )


def search(text: str, in_text: bool = True) -> list[Page]:
    """The page of that name, then those with all the words in their names, in their text, or a name spelt alike."""
    words = re.findall(r"[^\W_]+", text[:_LONGEST_NAME].casefold())
    if not text.strip():
        return [_contents(), *(make() for make in _pages())]
    if not words:
        return []
    named = sorted((key for key in _names() if all(word.removesuffix("s") in key for word in words)), key=len)
    found = [*filter(None, [_find(text)]), *(_names()[key] for key in named)]
    if in_text:
        found += [make for make in _pages() if all(word in _text(make) for word in words)]
    if not found:
        found = [_names()[key] for key in get_close_matches("".join(words), _names(), _MOST_SUGGESTIONS, 0.7)]
    return [make() for make in dict.fromkeys(found)]


def _find(typed: str) -> MakePage | None:
    """`Pipe` is FLE's class and `pipe` the item, so the exact spelling comes first."""
    name = re.sub(r"\(.*", "", typed.strip(" \t\n`'\""), flags=re.DOTALL)
    key = _key(name)
    singular = [re.sub(ending, stem, key) for ending, stem in (("s$", ""), ("es$", ""), ("ies$", "y"))]
    found = _spellings().get(name) or next(filter(None, map(_names().get, [key, *singular])), None)
    owner, _, attribute = name.rpartition(".")
    if not found and owner in facts().models and (page := _spellings()[owner])().markdown().count(attribute):
        return page
    return found


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


@cache
def _spellings() -> dict[str, MakePage]:
    """Every name as it is written. Where two things share one, the first has it."""
    known, pages = facts(), dict[str, MakePage]()

    def add(name: str, make: Callable[[str], Page], subject: str = "") -> None:
        pages.setdefault(name, cache(partial(make, subject or name)))

    pages["tools"], pages["prices"] = cache(api_pages.tools_page), cache(item_pages.prices_page)
    pages["tasks"], pages["map"] = cache(world_pages.tasks_page), cache(world_pages.map_page)
    for names, make in (
        (known.tools, api_pages.tool_page),
        (known.tasks, world_pages.task_page),
        ([*ITEMS, *FLUIDS], item_pages.item_page),
        (RECIPES, item_pages.recipe_page),
        (known.enumerations, api_pages.enumeration_page),
        (known.models, api_pages.model_page),
    ):
        for name in names:
            add(name, make)
    for name in TECHNOLOGIES:
        add(f"{name} technology", item_pages.technology_page, name)
        pages.setdefault(name, pages[f"{name} technology"])
    for kind, members in known.enumerations.items():
        for key, member in members.items():
            subject = f"{member.value} technology" if kind == "Technology" else str(member.value)
            is_a_thing = kind in ("Prototype", "Resource", "RecipeName", "Technology")
            page = (pages.get(subject) or pages.get(member.model or "")) if is_a_thing else None
            pages[f"{kind}.{key}"] = page or pages[kind]
            pages.setdefault(key, page or pages[kind])
    for alias, target in (known.aliases | _NICKNAMES).items():
        pages.setdefault(alias, pages[target])
    return pages


@cache
def _names() -> dict[str, MakePage]:
    names: dict[str, MakePage] = {}
    for spelling, make in _spellings().items():
        names.setdefault(_key(spelling), make)
    return names


def _pages() -> list[MakePage]:
    return list(dict.fromkeys(_spellings().values()))


@cache
def _text(make: MakePage) -> str:
    return make().markdown().casefold()


def _contents() -> Page:
    rows = [
        ("tools", "What a program can call"),
        ("place_entity", "A tool: its signature, an example and known bugs"),
        ("prices", "What is worth making"),
        ("iron plate", "An item: its price, recipe, time and machines"),
        ("Furnace", "A class: its attributes"),
        ("tasks", "The tasks, each of which has a page"),
        ("map", "Where the ore and the water are"),
    ]
    blocks: list[Block] = [
        Table(("Name", "Shows"), rows),
        f"Also {listed(f'`{name}`' for name in facts().enumerations)}.",
    ]
    return Page("contents", "list", f"A reference to FLE {facts().fle_version} and Factorio 1.1.", blocks)
