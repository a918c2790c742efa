import json
import random

import msgspec
import pytest

from lab.replay.details import Details, MachineDetails
from lab.replay.schema import RecordedSeat, Step, StepExtras, scene_fields
from lab.views.cli.commands import dispatch
from lab.views.report.frames import DrawnEntity, FrameDiffer
from lab.views.report.page import Blobs


def test_the_command_prints_the_path_and_the_same_run_gives_the_same_file(run, capsys):
    assert dispatch(["report", str(run)]) == 0
    assert capsys.readouterr() == (f"{run / 'report.html'}\n", "")
    first = (run / "report.html").read_bytes()
    assert dispatch(["report", str(run)]) == 0
    assert (run / "report.html").read_bytes() == first


@pytest.mark.parametrize(
    ("arguments", "page"),
    [(["run", "--out", "index.html"], "index.html"), (["notes.json"], "notes.html"), (["run"], "run/report.html")],
)
def test_a_page_that_the_lab_did_not_write_is_left_alone(run, monkeypatch, capsys, arguments, page):
    monkeypatch.chdir(run.parent)
    (run.parent / "notes.json").write_bytes(next(run.glob("matches/*/replay.json")).read_bytes())
    (run.parent / page).write_text("<!doctype html>mine")
    assert dispatch(["report", *arguments]) == 2
    assert f"{page} is not a report" in capsys.readouterr().err
    assert (run.parent / page).read_text() == "<!doctype html>mine"


def test_it_says_what_it_left_out(run, capsys):
    assert dispatch(["report", str(run), "--replays", "1"]) == 0
    assert "1 of 2 replays. For all, add --replays 2." in capsys.readouterr().err
    next(run.glob("matches/*/replay.json")).unlink()
    assert dispatch(["report", str(run)]) == 0
    assert "1 match could not be read" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "there is no such folder"),
        (["run/matches"], "is not a run folder"),
        (["run/run.json"], "is not a replay"),
        (["run/config.toml"], "is not a replay"),
        (["huge.json"], "is damaged"),
        (["run", "--out", "run/run.json"], "must name an .html file"),
        (["run", "--out", "run/run.json/report.html"], "Cannot write"),
    ],
)
def test_bad_input_gets_one_message(run, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(run.parent)
    replay = json.loads(next(run.glob("matches/*/replay.json")).read_text())
    replay["seats"][0]["final_score"] = "huge"
    (run.parent / "huge.json").write_text(json.dumps(replay).replace('"huge"', "1e999"))
    assert dispatch(["report", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not list(run.parent.rglob("*.html"))


def test_a_matchs_folder_gives_its_page_even_if_an_editor_marked_the_replay(run):
    replay = next(run.glob("matches/*/replay.json"))
    assert dispatch(["report", str(replay)]) == 0
    page = replay.with_suffix(".html").replace(run / "plain.html").read_bytes()
    replay.write_text(replay.read_text(), encoding="utf-8-sig")
    assert dispatch(["report", str(replay.parent)]) == 0
    assert replay.with_suffix(".html").read_bytes() == page


def test_frames_add_up_to_each_steps_world():
    chance, differ, seat = random.Random(0), FrameDiffer(), RecordedSeat(name="mine", final_score=0, steps=[])
    added, removed, texts, described = [], set(), [], {}
    for step in range(50):
        coal = {chance.randrange(6): chance.randrange(3) for _ in range(chance.randrange(9))}
        entities = [["lab", x, 0, 0, chance.choice(["working", "no_fuel"])] for x in coal]
        details = Details(machines=[MachineDetails(x, 0, contents=(("coal", n),) * bool(n)) for x, n in coal.items()])
        extras = StepExtras(details=msgspec.Raw(msgspec.json.encode(details)))
        seat.steps.append(Step(step=step, score=0, **scene_fields(json.dumps({"entities": entities})), lab=extras))
        (frame,) = differ.new_frames(seat)
        added += map(DrawnEntity._make, frame["added"])
        removed.update(frame["removed"])
        texts += frame["texts"]
        described |= {
            index: "".join(texts[text] for text in facts[1:])
            for index, facts in zip(frame["described"], frame["details"], strict=True)
        }
        standing = {
            it.x: (bool(it.stall_colour), described.get(n, "")) for n, it in enumerate(added) if n not in removed
        }
        assert standing == {
            x: (status != "working", f"Holds {coal[x]} coal" * bool(coal[x])) for _, x, *_, status in entities
        }


def test_equal_parts_are_packed_once():
    blobs = Blobs()
    assert blobs.add([1, 2]) == blobs.add([1, 2]) != blobs.add([2, 1])
    assert blobs.add_made_from(b"a", lambda: [1, 2]) == blobs.add_made_from(b"a", list) == blobs.add([1, 2])
    assert blobs.html().count("<script") == 2
