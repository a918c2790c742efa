"""The report of a run: its standings as plain HTML, and the data for its plots, matches and replays."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from string import Template

from lab.games.registry import game_of_world
from lab.replay.reader import read_replay
from lab.replay.schema import Replay
from lab.text import plain, plan_title
from lab.tools.tuning.record import stored_tuning
from lab.views.report.frames import Json
from lab.views.report.page import Blobs, asset, page, text
from lab.views.report.replay import packed
from lab.views.report.tuning import tuning_plots, tuning_section
from lab.views.text.standings import Column, columns, cross_columns, notes
from tournament.errors import LabError
from tournament.events import MatchFaulted, MatchFinished, PolicyFailed, StandingsChanged, TournamentStarted
from tournament.records import Fixture, SeatOutcome, Standing
from tournament.run_folder.reader import REPLAY, StoredRun

# Unless a number of replays is asked for, the first limit reached ends them.
USUAL_REPLAYS = 200
USUAL_BYTES = 20_000_000
_PROGRESS_REPLAYS = 50


class RunReport:
    """Replays are taken in the order of the schedule, so that those included cover whole seeds for all players."""

    def __init__(self, folder: Path, most_replays: int | None, notify: Callable[[str], None]) -> None:
        self._run, self._most_replays, self._notify = StoredRun(folder), most_replays, notify
        self._tuning = stored_tuning(folder)
        self._blobs = Blobs()
        self._matches: list[Json] = []
        self._scores: dict[tuple[str, str], list[list[float]]] = defaultdict(list)  # by step, for a task and player
        self.replays = 0
        self.left_out = 0  # replays past the limit
        self.problems: list[str] = []
        for event in self._run.summary():
            match event:
                case TournamentStarted():
                    self._plan, fixtures = event.plan, {fixture.id: fixture for fixture in event.plan.matches}
                case MatchFinished() | MatchFaulted():
                    self._add(fixtures[event.match], event)
                case StandingsChanged():
                    self._rows = event.rows

    def html(self) -> str:
        plan, rows = self._plan, self._rows
        title = plan_title(plan)
        body = Template(asset("report.html")).substitute(
            name=text(title),
            tuning=tuning_section(self._tuning) if self._tuning else "",
            standings=_table(columns(plan, rows), rows),
            cross_table=_table(cross_columns(rows), rows),
            notes="".join(f"<li>{text(note)}</li>" for note in notes(plan, rows)),
        )
        tasks = [
            {
                "name": plain(task),
                "players": [
                    {"name": plain(row.name), "mean": row.tasks[task], "curve": _mean(self._scores[task, row.name])}
                    for row in rows
                    if task in row.tasks
                ],
            }
            for task in plan.references
        ]
        data = {
            "players": [plain(row.name) for row in rows],
            "tasks": [task for task in tasks if task["players"]],
            "tuning": tuning_plots(self._tuning) if self._tuning else [],
            "matches": self._blobs.add(self._matches),
        }
        return page(title, "report.js", data, body, self._blobs)

    def _add(self, fixture: Fixture, ending: MatchFinished | MatchFaulted) -> None:
        seats: list[Json] = [{"name": plain(player.name)} for player in fixture.players]
        match: Json = {"task": plain(fixture.task), "seed": fixture.seed, "world": plain(fixture.world), "seats": seats}
        self._matches.append(match)
        if isinstance(ending, MatchFaulted):
            match["missing"] = plain(f"This match has no result: {ending.message}")
            if ending.damaged:
                self.problems.append(ending.message)
            return
        for seat, outcome in zip(seats, ending.seats, strict=True):
            seat.update(_outcome(outcome))
        if not game_of_world(fixture.world).has_lab_replays:
            match["missing"] = "This game's replays are in a format of its own, which cannot be shown here."
            return
        if self._is_full:
            self.left_out += 1
            match["missing"] = "Its replay was left out to keep this file small. `lab report --replays N` takes more."
            return
        self._add_failures(fixture, ending, seats)
        try:
            replay = read_replay(self._run.match_folder(fixture.id) / REPLAY)
            match["replay"] = packed(replay, self._blobs)
            self._count(fixture, replay)
        except (LabError, ValueError) as error:
            self.problems.append(str(error))
            match["missing"] = "Its replay cannot be shown: it is damaged."

    @property
    def _is_full(self) -> bool:
        if self._most_replays is None:
            return self.replays >= USUAL_REPLAYS or self._blobs.size >= USUAL_BYTES
        return self.replays >= self._most_replays

    def _count(self, fixture: Fixture, replay: Replay) -> None:
        self.replays += 1
        if self.replays % _PROGRESS_REPLAYS == 0:
            self._notify(f"Packed {self.replays:,} replays.")
        for player, seat in zip(fixture.players, replay.seats, strict=True):
            self._scores[fixture.task, player.name].append([step.task_score for step in seat.steps] or [0])

    def _add_failures(self, fixture: Fixture, ending: MatchFinished, seats: list[Json]) -> None:
        if not any(seat.policy_failures for seat in ending.seats):
            return
        try:
            events = self._run.steps(fixture.id, len(seats))
        except LabError as error:  # the replay is shown all the same, without the tracebacks
            events = []
            self.problems.append(str(error))
        for event in events:
            if isinstance(event, PolicyFailed):
                failure = {"step": event.step, "message": plain(event.message), "traceback": plain(event.traceback)}
                seats[event.seat].setdefault("failures", []).append(failure)


def _outcome(seat: SeatOutcome) -> Json:
    counts = {
        "errors": seat.error_steps,
        "strikes": seat.noop_steps,
        "fallbacks": seat.fallback_steps,
        "failures": seat.policy_failures,
    }
    trouble = [f"{kind} {count}" for kind, count in counts.items() if count] + ["unreliable"] * bool(seat.unreliable)
    return {"score": seat.score, "trouble": ", ".join(trouble), "unreliable": plain(seat.unreliable or "")}


def _mean(episodes: Sequence[Sequence[float]]) -> list[float]:
    """By step. An episode that ended early keeps its last score."""
    steps = range(max(map(len, episodes), default=0))
    return [fmean(scores[min(step, len(scores) - 1)] for scores in episodes) for step in steps]


def _table(shown: Sequence[Column], rows: Sequence[Standing]) -> str:
    if not shown:
        return ""

    def kind(column: Column, row: Standing | None = None) -> str:
        return "name" if column.title == "Player" else "bad" if row and column.style(row) else ""

    head = "".join(f'<th class="{kind(column)}">{text(column.title)}</th>' for column in shown)
    lines = ("".join(f'<td class="{kind(c, row)}">{text(c.cell(row))}</td>' for c in shown) for row in rows)
    body = "\n".join(f"<tr>{line}</tr>" for line in lines)
    return f'<div class="scrolls"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
