"""Points FLE's tests at one embedded engine. FLE is stock but for its RCON client, and time is simulated."""

import time
import tomllib
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import pytest

from lab.engine.server import UNKNOWN_GROUND
from lab.seat.clock import SimulatedClock
from lab.seat.fle_engine import FleEngine
from lab.seat.gate import CommandRefused, admit
from lab.seat.world import TimedLink

EXPECTED_FAILURES = Path(__file__).with_name("expected_failures.toml")

refusals: set[str] = set()
engine = FleEngine()
clock = SimulatedClock(engine)
time.sleep = clock.sleep  # type: ignore[assignment]  # before FLE's clients import it


def send_command(text: str) -> str | None:
    """What an agent tool sends goes through the seat's gate. A test's own Lua does not."""
    callers = (frame.f_code for frame, _ in traceback.walk_stack(None))
    if any(code.co_name == "__call__" and "/tools/agent/" in code.co_filename for code in callers):
        try:
            text = admit(text).text
        except CommandRefused as refusal:
            refusals.add(str(refusal))  # FLE's tools would swallow it
    return TimedLink(engine, clock).send_command(text)


def connect(*address: object) -> SimpleNamespace:
    return SimpleNamespace(send_command=send_command, port=0, connect=lambda: None, close=lambda: None)


def pytest_load_initial_conftests() -> None:
    import fle.commons.cluster_ips
    import fle.env.instance

    fle.env.instance.RCONClient = connect
    # FLE's own waits five seconds for each idle thread, before it tells them to stop.
    fle.env.instance.FactorioInstance.cleanup = lambda instance: instance._executor.shutdown()
    fle.commons.cluster_ips.get_local_container_ips = lambda: (["localhost"], [0], [0])


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--mend-fle", action="store_true", help="mend the bug in FLE that stops its tests of oil")


def pytest_configure(config: pytest.Config) -> None:
    if config.option.mend_fle:
        from fle.env.entities import AssemblingMachine

        AssemblingMachine.connection_points = ()


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Function]) -> None:
    causes = tomllib.loads(EXPECTED_FAILURES.read_text())
    if config.option.mend_fle:
        del causes["broken-by-fle"]
    expected = {test: f"{kind}: {cause}" for kind, tests in causes.items() for test, cause in tests.items()}
    for item in items:
        if cause := expected.get(item.nodeid.removeprefix("tests/")):
            item.add_marker(pytest.mark.xfail(reason=cause, strict=True))
        if vars(item.module).get("time") is time:  # a test that times an action times it on the same clock
            vars(item.module)["time"] = SimpleNamespace(sleep=clock.sleep, time=lambda: clock.now)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Iterator[None]:
    """A test does not pass by swallowing the engine's refusal. Some build far out, where any ground will do."""
    engine.take_faults()
    try:
        yield
    finally:
        if faults := [fault for fault in engine.take_faults() if fault != UNKNOWN_GROUND]:
            pytest.fail("\n".join(faults), pytrace=False)


def pytest_sessionfinish(session: pytest.Session) -> None:
    """Checked for the whole run, so that no expected failure hides one."""
    if refusals:
        print("\nThe gate refused what an agent tool sent:", *sorted(refusals), sep="\n")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
