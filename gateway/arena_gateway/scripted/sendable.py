"""Whether a scripted step can be sent at all. One that cannot must not be scored."""

from arena_gateway.conversation import Quirks, Reply
from arena_gateway.protocols import Protocol
from arena_gateway.protocols.reading import load
from arena_gateway.spec import ProviderFault


def why_no_form(protocol: Protocol, spoken: Reply | ProviderFault, stream: bool) -> str | None:
    """Takes a reply as its dialect gives it. Every provider fault has a form everywhere."""
    if isinstance(spoken, ProviderFault):
        return None
    return _why_not_anywhere(spoken, stream) or protocol.why_no_form(spoken, stream)


def _why_not_anywhere(reply: Reply, stream: bool) -> str | None:
    quirks = reply.quirks
    if quirks.omit == "choices" and quirks != Quirks(omit="choices"):
        return "a reply with nothing in it can be odd in no other way"
    if quirks.refusal and (reply.calls or not reply.text):
        return "a refusal is a text, with no calls"
    if quirks.packing and not stream:
        return "only a stream has chunks to pack calls into"
    if quirks.packing and len(reply.calls) < 2:
        return "packing takes several calls in one reply"
    return _why_no_cut(reply, stream) if quirks.cut else None


def _why_no_cut(reply: Reply, stream: bool) -> str | None:
    quirks = reply.quirks
    if quirks.cut != "length" and not stream:
        return "only a stream can break off part of the way through"
    if quirks.packing or quirks.refusal:
        return "packed calls and refusals are sent whole"
    if reply.calls and (load(reply.calls[-1].arguments) == {} or len(reply.calls[-1].arguments) < 2):
        return "the last call has no arguments to cut"
    if not reply.calls and len(reply.text or "") < 2:
        return "the text is too short to cut"
    return None
