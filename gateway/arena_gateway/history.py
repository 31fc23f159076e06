"""The conversations that a provider keeps for requests that name a previous reply."""

from msgspec.structs import replace

from arena_gateway.conversation import Message, Prompt, Refusal, Reply


class History:
    def __init__(self) -> None:
        self._conversations: dict[str, list[Message]] = {}

    def expand(self, prompt: Prompt) -> Prompt:
        """The prompt as the model sees it, and as it is billed."""
        if prompt.previous_reply is None:
            return prompt
        if prompt.previous_reply not in self._conversations:
            message = f"Previous response with id '{prompt.previous_reply}' not found."
            raise Refusal(message, param="previous_response_id", code="previous_response_not_found")
        return replace(prompt, messages=self._conversations[prompt.previous_reply] + prompt.messages)

    def remember(self, reply_id: str, expanded: Prompt, reply: Reply) -> None:
        self._conversations[reply_id] = [
            *expanded.messages,
            Message("assistant", reply.text or "", reply.calls),
        ]
