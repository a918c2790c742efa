"""Who sits where in each match."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

from tournament.config.model import Config, HostedGame, Player


class Seating(NamedTuple):
    round: int
    task: str
    players: tuple[Player, ...]  # by seat
    rules: dict[str, Any]  # of a hosted game: this round's values of the keys that vary


def seatings(config: Config) -> Iterator[Seating]:
    """Round by round. More rounds leave the earlier ones as they were."""
    return _dealt(config, config.game) if config.game else _rotated(config)


def balanced_orders(size: int, seed: int) -> Iterator[list[int]]:
    """Endless orders of `range(size)`, in blocks of `size` orders in which everyone has every place once.

    A block is one order shifted by every amount, so two places keep their difference through it. Of several random
    orders, each block starts from the one whose differences have been used least. That evens out who sits beside whom.
    """
    chance, used = random.Random(seed), Counter[tuple[int, ...]]()
    pairs = list(combinations(range(size), 2))

    def differences(order: list[int]) -> Counter[tuple[int, ...]]:
        """For each pair of places, and for each distance around the table."""
        found = Counter[tuple[int, ...]]()
        for a, b in pairs:
            gap = order[b] - order[a]
            found.update([(a, b, gap % size), (b - a, gap % size), (size - b + a, -gap % size)])
        return found

    def imbalance(order: list[int]) -> int:
        """What it would add to the sum of the squared counts."""
        return sum(count * (2 * used[key] + count) for key, count in differences(order).items())

    while True:
        first = min((chance.sample(range(size), size) for _ in range(max(1, 5 * (size - 2)))), key=imbalance)
        used.update(differences(first))
        for shift in chance.sample(range(size), size):
            yield [(member + shift) % size for member in first]


def _rotated(config: Config) -> Iterator[Seating]:
    """For games whose seats do not meet."""
    for round_, task, group in product(range(config.rounds), config.tasks, _groups(config)):
        players = tuple(config.players[index] for index in group)
        shift = round_ % len(players)
        yield Seating(round_, task, players[shift:] + players[:shift], config.rules)


def _dealt(config: Config, game: HostedGame) -> Iterator[Seating]:
    sides = config.sides
    labels: dict[str, list[int]] = {}
    for round_, order in zip(range(config.rounds), balanced_orders(sides, config.seed), strict=False):
        block = round_ // sides
        for key, members in _lineups(config, game, block):
            # Matches of one round share a seed. Each group gets its own labels, or luck of the seat would repeat.
            if key not in labels:
                labels[key] = random.Random(f"{config.seed} {key}").sample(range(sides), sides)
            by_side = [members[labels[key][member]] for member in order]
            players = tuple(by_side[_side_of(seat, config, game)] for seat in range(config.seats))
            yield Seating(round_, config.tasks[0], players, _varied(game, block))


def _lineups(config: Config, game: HostedGame, block: int) -> Iterator[tuple[str, list[Player]]]:
    """A player for each side. Lineups with the same key are dealt the same seats."""
    if game.compared:
        partners = config.players[game.compared :]
        chosen = _in_turn(partners, min(config.sides - 1, len(partners)), block)
        filled = _with_copies(chosen, config.sides - 1, game, block)
        return (("", [player, *filled]) for player in config.players[: game.compared])
    return (
        (str(group), _with_copies([config.players[index] for index in group], config.sides, game, block))
        for group in _groups(config)
    )


def _groups(config: Config) -> Iterator[tuple[int, ...]]:
    everyone, size = range(len(config.players)), config.group_size
    if config.format == "gauntlet":
        return ((0, *rest) for rest in combinations(everyone[1:], size - 1))
    return combinations(everyone, size)


def _with_copies(players: list[Player], size: int, game: HostedGame, block: int) -> list[Player]:
    copied = [player for player in players if player.name in game.fill] or players
    return players + _in_turn(copied, size - len(players), block)


def _in_turn(players: Sequence[Player], count: int, block: int) -> list[Player]:
    return [players[(block * count + number) % len(players)] for number in range(count)]


def _side_of(seat: int, config: Config, game: HostedGame) -> int:
    return seat // (config.seats // config.sides) if game.team_layout == "blocks" else seat % config.sides


def _varied(game: HostedGame, block: int) -> dict[str, Any]:
    """A value lasts a block, so a key that picks a seat picks every player once."""
    chosen = {}
    for key, values in game.model_dump(mode="json", include={"vary"})["vary"].items():
        block, place = divmod(block, len(values))
        chosen[key] = values[place]
    return chosen
