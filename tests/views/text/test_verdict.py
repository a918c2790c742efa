from lab.replay.scene import Scene, SceneMachine
from lab.views.text.steps import seat_logs
from lab.views.text.verdict import SeatSummary, verdict
from tournament.events import StepPlayed
from tournament.records import Decision


def summary(name, scores, statuses=(), made=None, **fields):
    events = [StepPlayed(match="m", seat=0, step=step, score=score, **fields) for step, score in enumerate(scores)]
    machines = [SceneMachine(kind, 0, 0, 0, status) for kind, status in statuses]
    return SeatSummary(name, scores[-1], seat_logs(1, events)[0], Scene(entities=machines, flows_output=made or {}))


def test_a_loss_is_traced_to_stalls_a_plateau_and_what_the_winner_made():
    statuses = [("stone-furnace", "full_output"), ("inserter", "no_power"), ("inserter", "full_output")]
    ours = summary("mine", [5, 9, 9, 9, 9], statuses, {"coal": 50, "iron-plate": 10})
    rival = summary("best", [1, 9, 20, 30, 40], [("lab", "working")] * 4, {"coal": 60, "iron-plate": 90, "water": 1e6})
    assert [line.plain for line in verdict(ours, rival)] == [
        "mine lost to best by 31.",
        "2 machines ended stalled: 1 no power, 1 output full.",
        "Its score stopped rising after step 1.",
        "It was behind from step 2 on.",
        "It built 3 machines to best's 4.",
        "It made 10 iron-plate to best's 90.",
    ]
    assert [line.plain for line in verdict(rival, ours)] == ["best beat mine by 31."]


def test_fallbacks_are_counted_but_missing_credentials_trouble_no_step():
    for cause, troubled in (("no_credentials", False), ("timeout", True)):
        ours = summary("llm", [1, 2], decision=Decision(source="fallback", cause=cause))
        assert list(verdict(ours, None))[1].plain == f"A scripted fallback played 2 steps: 2 {cause}."
        assert ours.steps[0].troubled is troubled
