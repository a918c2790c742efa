"""An assignment keeps the same variables, in the same order, as under FLE's own evaluator."""

from tests.seat.patches.routes import Route

PROGRAMS = [
    "a = b = 1\nc, (d, e) = 2, (3, 4)\n_hidden = 5",
    "c, d = 20, 30\nprint(c, d)",
    "a = (f := 6) + (g := 7) + (_h := 8)",
    "for turn in range(3):\n    a = turn\n    seen = [a, (last := turn)]",
    "double = lambda n: 2 * n\nseen[0] = double(a)",
    "class Maker:\n    def make(self):\n        global made, a\n        made = 9\n        del a\nb = Maker().make()",
    "b = 0\nb = 1 / b",
    "b = missing",
]


def test_outputs_and_kept_variables_are_the_same():
    show = "print([(k, v) for k, v in instance.namespace.persistent_vars.items() if type(v) in (int, list)])"
    quick, plain = (
        [route.run(program) + route.run(show) for program in PROGRAMS] for route in (Route(True), Route(False))
    )
    assert quick == plain
    assert "('last', 0)" in quick[3]  # FLE keeps such a name only when it is new.
    assert "('made', 9)" in quick[5]
    assert ["Error" in output for output in quick] == [False] * 6 + [True] * 2
