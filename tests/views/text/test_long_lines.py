from rich.console import Console, Group

from lab.views.text.steps import program_and_output
from tournament.events import StepPlayed


def test_a_line_that_would_fill_the_screen_is_cut(capsys):
    played = StepPlayed(match="m", seat=0, step=0, score=0, code=f"data = {'1' * 2000}\nprint(data)", output="")
    Console(width=100).print(Group(*program_and_output(played)))
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert lines[1:3] == [f"1 data = {'1' * 33}… (2,007 characters)", "2 print(data)"]
