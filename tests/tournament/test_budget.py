import asyncio
import json

import pytest

from tournament.budget import Entry, Ledger
from tournament.errors import LabError
from tournament.records import Limits


async def test_calls_made_at_once_cannot_pass_the_cap(tmp_path):
    ledgers = [Ledger(tmp_path / "spending.json", Limits(calls=25)) for _ in range(100)]
    refusals = await asyncio.gather(*(ledger.enter(Entry("a", calls=1, tokens=2)) for ledger in ledgers))
    assert refusals.count(None) == 25
    assert json.loads(ledgers[0].file.read_text()) == {"calls": 25, "tokens": 50, "barred": {}}


async def test_tokens_are_set_aside_until_the_call_is_over(tmp_path):
    ledger, call = Ledger(tmp_path / "spending.json", Limits(tokens=1500)), Entry("a", calls=1, tokens=1000)
    assert await ledger.enter(call) is None
    assert "max_model_tokens" in (await ledger.enter(call)).detail
    await ledger.enter(Entry("a", tokens=-991))
    assert await ledger.enter(call) is None


async def test_a_bar_stops_one_player_until_the_run_starts_again(tmp_path):
    ledger = Ledger(tmp_path / "spending.json", Limits())
    await ledger.enter(Entry("a", bar="Its key was rejected."))
    assert (await ledger.enter(Entry("a", calls=1))).detail == "Its key was rejected."
    assert await ledger.enter(Entry("b", calls=1)) is None
    ledger.unblock_players()
    assert await ledger.enter(Entry("a", calls=1)) is None


async def test_a_damaged_ledger_allows_nothing(tmp_path):
    (tmp_path / "spending.json").write_text("{")
    with pytest.raises(LabError, match="is damaged"):
        await Ledger(tmp_path / "spending.json", Limits()).enter(Entry("a", calls=1))
