import traceback

from lab.policy.failures import find_failures


def formatted(error, cause=None):
    try:
        try:
            raise cause or KeyError
        except Exception as first:
            raise error from (first if cause else None)
    except Exception:
        return traceback.format_exc()


def test_splits_output_into_whole_tracebacks():
    chained = formatted(ValueError("two\nlines"), cause=OSError("disk"))
    group = formatted(ExceptionGroup("both", [ValueError(1), TypeError(2)]))
    plain = formatted(TypeError("x"))
    output = f"no newline{chained}[harness] first\nchatter\n[harness] second\n{group}{plain}"
    assert [(failure.message, failure.traceback) for failure in find_failures(output)] == [
        ("first", chained.rstrip()),
        ("second", ""),
        ("the policy printed a traceback", group.rstrip()),
        ("the policy printed a traceback", plain.rstrip()),
    ]


def test_one_bug_has_one_identity_whatever_it_quotes():
    errors = (KeyError(1), KeyError(2), ValueError(1))
    one, two, other = (find_failures(formatted(error))[0].identity for error in errors)
    assert one == two != other
