"""One step's conversation with the model: a question, and one more if the reply cannot be used."""

from collections.abc import Sequence

from players.client import Json
from players.clock import running_time
from players.prompting.instructions import REPLY_REQUEST
from players.prompting.reply import Reply, UnusableReply, read_reply
from players.prompting.situation import shorten
from players.providers import MAX_OUTPUT_TOKENS, Completion, Model, ModelFailure

ATTEMPTS = 2
ECHO_LENGTH = 6000  # of an unusable reply, when it is shown to the model again
RECORD_LENGTH = 100_000  # of a reply, when it is stored

_CUT_OFF = "Your reply was cut off at its limit of {:,} tokens. Reason less, and write a much shorter program."


class Conversation:
    def __init__(self, model: Model, system: Sequence[str], seconds: float) -> None:
        self.exchanges: list[Json] = []
        self._model, self._system = model, [_encodable(part) for part in system]
        self._deadline = running_time() + seconds
        self._messages: list[Json] = []

    async def ask(self, prompt: str) -> Reply:
        """Raises ModelFailure."""
        settings = self._model.settings
        for _ in range(ATTEMPTS):
            text, ending = await self._send(_encodable(f"{prompt}\n\n{REPLY_REQUEST}"))
            if ending == "refused":  # asking again would be refused again, and billed again
                self.exchanges[-1]["problem"] = problem = f"{settings.label} refused to answer."
                raise ModelFailure("refused", problem)
            try:
                return read_reply(text)  # one that was cut off after its JSON object will do
            except UnusableReply as unusable:
                problem = _CUT_OFF.format(settings.max_output_tokens) if ending == "truncated" else str(unusable)
            self.exchanges[-1]["problem"] = prompt = problem
            echo = _encodable(shorten(text.strip(), ECHO_LENGTH)) or "(nothing)"  # Anthropic refuses an empty turn
            self._messages.append({"role": "assistant", "content": echo})
        if ending == "truncated":
            limit = f"{settings.max_output_tokens:,} tokens"
            raise ModelFailure("truncated", f"The reply was cut off at {limit}. Raise {MAX_OUTPUT_TOKENS}.")
        raise ModelFailure("parse", problem)

    async def _send(self, prompt: str) -> Completion:
        self._messages.append({"role": "user", "content": prompt})
        began, text, problem = running_time(), "", ""
        try:
            completion = await self._model.chat(self._system, self._messages, max(self._deadline - began, 0))
            text = completion.text
        except ModelFailure as failure:
            problem = failure.detail
            raise
        finally:
            seconds = round(running_time() - began, 3)
            reply = shorten(text, RECORD_LENGTH)
            self.exchanges.append({"prompt": prompt, "reply": reply, "problem": problem, "seconds": seconds})
        return completion


def _encodable(text: str) -> str:
    """A program can print lone surrogates, which no request may hold."""
    return text.encode(errors="replace").decode()
