"""`lab standings`: a stored run's standings on stdout, in each format."""

import csv
import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec

from lab.text import say
from lab.views.text.standings import columns, cross_columns, items, notes, unfinished
from tournament.errors import LabError
from tournament.events import MatchFaulted, MatchFinished, StandingsChanged, TournamentStarted
from tournament.records import Plan, Standing
from tournament.run_folder.reader import StoredRun


class DamagedRun(LabError):
    exit_code = 1  # the standings of its other matches were printed


def print_stored(run: Path, format: str) -> None:
    stored, damage = StoredRun(run), []
    for event in stored.summary():
        match event:
            case TournamentStarted():
                plan = event.plan
            case MatchFaulted(damaged=True):
                damage.append(f"{event.message} That match is left out.")
            case MatchFinished() if problem := stored.damage(event.match, event.seats):
                damage.append(f"{problem} That match's scores still count.")
            case StandingsChanged():
                {"table": _table, "json": _json, "csv": _csv, "markdown": _markdown}[format](plan, event.rows)
                if format in ("json", "csv") and any(row.unplayed for row in event.rows):  # these have no notes
                    say(unfinished(plan, event.rows))
    if damage:
        raise DamagedRun("\n".join([*damage, "Resume the run to play such matches again."]))


def _table(plan: Plan, rows: Sequence[Standing]) -> None:
    from lab.views.text.tables import print_standings

    print_standings(plan, rows)


def _json(plan: Plan, rows: Sequence[Standing]) -> None:
    print(json.dumps(msgspec.to_builtins(rows), indent=2))


def _csv(plan: Plan, rows: Sequence[Standing]) -> None:
    fields = [field for field in Standing.__struct_fields__ if field not in ("tasks", "versus", "roles")]
    roles = sorted({role for row in rows for role in row.roles})
    rivals = [row.name for row in rows if row.versus]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(
        map(_cell, [*fields, *plan.references, *(f"vs {rival}" for rival in rivals), *(f"as {role}" for role in roles)])
    )
    for row in rows:
        # With letters, because a spreadsheet would take 2-1-3 for a date.
        records = [met and f"{met.wins}W {met.draws}D {met.losses}L" for met in map(row.versus.get, rivals)]
        cells = [*(getattr(row, field) for field in fields), *map(row.tasks.get, plan.references), *records]
        cells += [record and record.mean for record in map(row.roles.get, roles)]
        writer.writerow(map(_cell, cells))


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return _cell(items(value))
    if isinstance(value, tuple):
        return "; ".join(str(_cell(name)) for name in value)
    # A spreadsheet would evaluate a name such as =1+1.
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value


def _markdown(plan: Plan, rows: Sequence[Standing]) -> None:
    blocks = []
    for shown in filter(None, (columns(plan, rows), cross_columns(rows))):
        lines = [
            [_no_markup(column.title) for column in shown],
            [":--" if column.title == "Player" else "--:" for column in shown],
            *([_no_markup(column.cell(row)) for column in shown] for row in rows),
        ]
        blocks.append("\n".join(f"| {' | '.join(cells)} |" for cells in lines))
    print(*blocks, *map(_no_markup, notes(plan, rows)), sep="\n\n")


def _no_markup(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
