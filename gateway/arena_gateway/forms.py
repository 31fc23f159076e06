"""Whether a scripted step can be sent at all. One that cannot must not be scored."""

from arena_gateway.conversation import Reply
from arena_gateway.protocols import Protocol
from arena_gateway.spec import ProviderFault


def why_no_form(protocol: Protocol, spoken: Reply | ProviderFault, stream: bool) -> str | None:
    if isinstance(spoken, Reply) and not protocol.can_carry(spoken):
        return f"on {protocol.NAME}, a call's arguments are always a JSON object"
    return None
