"""One episode served to an MCP client on stdio, and then stored as a run of one match."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from tournament.config.model import Config, Player
from tournament.game import Games
from tournament.play.executor import Local
from tournament.play.runner import run_match
from tournament.run_folder.writer import RunFolder, claim

_CLIENT = Player(name="mcp", command=("lab", "mcp"))
_PROMPT = "play"


class McpTool(NamedTuple):
    description: str
    schema: Mapping[str, Any]


class McpEpisode(Protocol):
    title: str
    briefing: str
    tools: Mapping[str, McpTool]

    @property
    def has_steps(self) -> bool: ...

    @property
    def over(self) -> bool: ...

    async def call(self, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """The text for the client, and whether it tells of an error."""

    async def as_played(self) -> tuple[Games, float]:
        """End it. Returns a game whose `play` only reports this episode, and the score."""


class McpSession:
    def __init__(self, config: Config, episode: McpEpisode) -> None:
        """`config` is resolved, and has one task. The client takes the place of its players."""
        self._config, self._episode = config.model_copy(update={"players": (_CLIENT,)}), episode
        self._storing: asyncio.Task[None] | None = None

    async def run(self, out: Path | None) -> None:
        with claim(out, f"mcp-{self._config.tasks[0]}") as folder:
            folder.check_replaceable(self._config.name)  # now, since a later refusal would lose the episode
            folder.check_copies()
            print(f"Serving {self._episode.title} on stdio.", file=sys.stderr)
            serving = asyncio.create_task(_serve(self._episode, lambda: self._store_once(folder)))
            signalled = _first_signal()
            await asyncio.wait([serving, signalled], return_when=asyncio.FIRST_COMPLETED)
            if self._episode.has_steps:
                await self._store_once(folder)
            elif out is None:  # clients often start a server only to list its tools
                folder.path.rmdir()
        if not serving.done():  # its thread is blocked on stdin and cannot be cancelled
            os._exit(128 + signalled.result())
        await serving

    async def _store_once(self, folder: RunFolder) -> None:
        self._storing = self._storing or asyncio.create_task(self._store(folder))
        await asyncio.shield(self._storing)

    async def _store(self, folder: RunFolder) -> None:
        game, score = await self._episode.as_played()
        await run_match(self._config, Local(game), folder, lambda event: None)
        print(f"It scored {score:,.10g}, and is in {folder.path}.", file=sys.stderr)


async def _serve(episode: McpEpisode, on_over: Callable[[], Awaitable[None]]) -> None:
    """Until the client leaves. `on_over` is awaited before the last call's reply, since a client may then kill us."""

    async def list_tools(*_: Any) -> types.ListToolsResult:
        tools = [
            types.Tool(name=name, description=tool.description, input_schema=dict(tool.schema))
            for name, tool in episode.tools.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        text, is_error = await episode.call(call.name, call.arguments or {})
        if episode.over and episode.has_steps:
            await on_over()
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)

    # Some clients never show a server's instructions to their model, so the briefing is also a prompt.
    async def list_prompts(*_: Any) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[types.Prompt(name=_PROMPT, description="The task, and how to play.")])

    async def get_prompt(*_: Any) -> types.GetPromptResult:
        message = types.PromptMessage(role="user", content=types.TextContent(text=episode.briefing))
        return types.GetPromptResult(messages=[message])

    server: Server[Any] = Server(
        "factorio-lab",
        version=version("cogame-factorio-lab"),
        instructions=episode.briefing,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _first_signal() -> asyncio.Task[int]:
    loop = asyncio.get_running_loop()
    received: asyncio.Queue[int] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, received.put_nowait, number)
    return asyncio.create_task(received.get())
