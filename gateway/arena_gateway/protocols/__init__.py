"""One package for each wire protocol. Each turns bytes into the types of `conversation`, and back."""

from arena_gateway.protocols.base import Protocol, Route
from arena_gateway.protocols.chat import Chat
from arena_gateway.protocols.messages import Messages
from arena_gateway.protocols.responses import Responses

__all__ = ["DEFAULT_PROTOCOL", "PROTOCOLS", "ROUTES", "Protocol", "Route", "register"]

DEFAULT_PROTOCOL = Chat.NAME
ROUTES: dict[str, Route] = {}  # all that the gateway serves, by name
PROTOCOLS: dict[str, Protocol] = {}  # those of them that carry a chat


def register(*routes: Route) -> None:
    for route in routes:
        ROUTES[route.NAME] = route
        if isinstance(route, Protocol):
            PROTOCOLS[route.NAME] = route


register(Chat(), Responses(), Messages())
