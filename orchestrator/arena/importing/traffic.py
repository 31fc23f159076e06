"""One client's recorded traffic as an arena. Tasks, tools and results are all read from the wire."""

from collections.abc import Iterator

from arena.importing import ItemData, Say
from arena.importing.dialogue import Dialogue, SpokenTurn, item_of
from arena.transcript import Transcript
from arena.transcript.conversation import Conversation, Turn
from arena_gateway.conversation import Prompt


def items_of_traffic(transcript: Transcript, say: Say) -> Iterator[ItemData]:
    for number, conversation in enumerate(transcript.conversations, 1):
        name = f"task-{number:02}"
        prompts = [step.request.prompt for step in conversation.steps if step.request.prompt]
        if not prompts:
            say(f"Left out {name}: the model gave no whole reply.")
        elif any(message.role == "assistant" for message in prompts[0].messages):
            say(f"Left out {name}: it goes on from an answer that the recording does not hold.")
        else:
            yield item_of(name, _dialogue(conversation, prompts), say)


def _dialogue(conversation: Conversation, prompts: list[Prompt]) -> Dialogue:
    offered = {tool.name: tool for prompt in prompts for tool in prompt.tools}
    turns = [_spoken(turn) for turn in conversation.turns]
    return Dialogue(prompts[0].text_of("system"), offered, turns, list(_not_kept(conversation, prompts)))


def _spoken(turn: Turn) -> SpokenTurn:
    prompt = turn.steps[0].request.prompt
    since_the_answer: list[str] = []
    for message in prompt.messages if prompt else []:
        if message.role == "assistant":
            since_the_answer = []
        elif message.role == "user":
            since_the_answer.append(message.text)
    results = [pair for step in turn.steps for pair in step.results]
    return SpokenTurn("\n".join(since_the_answer), [step.request.reply for step in turn.steps], results)


def _not_kept(conversation: Conversation, prompts: list[Prompt]) -> Iterator[str]:
    first, *others = prompts
    if any({tool.name for tool in each.tools} != {tool.name for tool in first.tools} for each in others):
        yield "the tools changed on the way, and the item offers all from the start"
    if any(each.text_of("system") != first.text_of("system") for each in others):
        yield "the instructions changed on the way, and the item keeps the first"
    if any(message.has_media for each in prompts for message in each.messages):
        yield "images, sounds and files are left out"
    if failed := sum(not request.exchange.answered for request in conversation.requests):
        yield f"the requests that got no whole reply are left out ({failed:,})"
