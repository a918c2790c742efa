"""How a prompt policy came by a step's program: what it said, who answered, and what was asked."""

from collections.abc import Iterator

from rich.text import Text

from lab.text import counted, plain
from tournament.records import Decision

_SOURCES = {"llm": "Written by {model}", "retry": "Written by {model} at the second try"}


def fell_back(decision: Decision | None) -> bool:
    return decision is not None and decision.source == "fallback"


def went_wrong(decision: Decision | None) -> bool:
    """Having no credentials is announced once, and would otherwise bury real trouble under every step."""
    return decision is not None and fell_back(decision) and decision.cause != "no_credentials"


def one_line(decision: Decision) -> Text:
    if went_wrong(decision):
        return Text(f"! fell back: {decision.cause}", "yellow")
    return Text(decision.say and f"“{' '.join(plain(decision.say).split())}”", "italic")


def summary(decision: Decision) -> Iterator[Text]:
    if decision.say:
        yield Text(plain(f"“{decision.say}”"), "italic")
    if fell_back(decision):
        yield Text(plain(f"! The scripted fallback played ({decision.cause}). {decision.detail}"), "yellow")
    else:
        yield Text(plain(_SOURCES[decision.source].format(model=decision.model)), "dim")
    if (usage := decision.usage).calls:
        tokens = f"{usage.input_tokens:,} tokens in ({usage.cached_tokens:,} cached), {usage.output_tokens:,} out"
        yield Text(f"{counted(usage.calls, 'call')}: {tokens}", "dim")


def conversation(decision: Decision) -> Iterator[Text]:
    sections = [("Note to itself", decision.note), ("System prompt", decision.system)]
    for exchange in decision.exchanges:
        reply = f"Reply after {exchange.seconds:.1f} s"
        sections += [("Prompt", exchange.prompt), (reply, exchange.reply), ("Why it was not used", exchange.problem)]
    for title, text in sections:
        if text:
            yield Text(title, "bold")
            yield Text(plain(text).rstrip())


def searchable(decision: Decision | None) -> list[str]:
    """Prompts are left out: each repeats the steps before it."""
    return [decision.say, decision.note, decision.detail] if decision else []
