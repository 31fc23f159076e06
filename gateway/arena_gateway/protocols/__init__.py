"""One package for each wire protocol. Each turns bytes into the types of `conversation`, and back."""

from collections.abc import Mapping

from arena_gateway.protocols.any_path import AnyPath
from arena_gateway.protocols.base import Protocol, Route
from arena_gateway.protocols.chat import Chat
from arena_gateway.protocols.mcp import Mcp
from arena_gateway.protocols.messages import Messages
from arena_gateway.protocols.messages.route import OtherAnthropic
from arena_gateway.protocols.openai.others import Embeddings, OtherOpenAI
from arena_gateway.protocols.responses import Responses

__all__ = ["DEFAULT_PROTOCOL", "PROTOCOLS", "ROUTES", "Protocol", "Route", "register", "route_for"]

DEFAULT_PROTOCOL = Chat.NAME
ROUTES: dict[str, Route] = {}  # all that the gateway serves, by name
PROTOCOLS: dict[str, Protocol] = {}  # those of them that carry a chat


def register(*routes: Route) -> None:
    for route in routes:
        ROUTES[route.NAME] = route
        if isinstance(route, Protocol):
            PROTOCOLS[route.NAME] = route
    for name in [name for name, route in ROUTES.items() if isinstance(route, AnyPath)]:
        ROUTES[name] = ROUTES.pop(name)  # these take what no other does, and so come last


def route_for(path: str, headers: Mapping[str, str]) -> Route | None:
    return next((route for route in ROUTES.values() if route.serves(path) and route.is_for(headers)), None)


_chat, _responses, _messages = Chat(), Responses(), Messages()
register(_chat, _responses, _messages, Embeddings(), Mcp())
register(OtherAnthropic(_messages), OtherOpenAI(_chat, _responses))
