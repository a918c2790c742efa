"""One rollout as an MCP server on stdio."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from lab.games.factory_sim.rollout import Rollout

_PROMPT = "play"


async def serve(rollout: Rollout, briefing: str, on_over: Callable[[], Awaitable[None]]) -> None:
    """Until the client leaves. `on_over` is awaited before the last call's reply, since a client may then kill us."""

    async def list_tools(*_: Any) -> types.ListToolsResult:
        tools = [
            types.Tool(name=name, description=tool.description, input_schema=tool.schema)
            for name, tool in rollout.tools.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        was_over = rollout.over
        step = rollout.call(call.name, call.arguments or {})
        if rollout.over and not was_over:
            await on_over()
        return types.CallToolResult(content=[types.TextContent(text=step.output)], is_error=step.error)

    # Some clients never show a server's instructions to their model, so the briefing is also a prompt.
    async def list_prompts(*_: Any) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[types.Prompt(name=_PROMPT, description="The task, and how to play.")])

    async def get_prompt(*_: Any) -> types.GetPromptResult:
        message = types.PromptMessage(role="user", content=types.TextContent(text=briefing))
        return types.GetPromptResult(messages=[message])

    server: Server[Any] = Server(
        "factorio-lab",
        version=version("cogame-factorio-lab"),
        instructions=briefing,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
