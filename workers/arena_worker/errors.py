"""The errors that an adapter or a tool raises on purpose. Any other from our own code is a harness error."""


class Deliberate(Exception):
    pass


class Unsupported(Deliberate):
    """The framework has no way to do what the job asks."""


class AgentError(Deliberate):
    """The framework reported a failure by an event or a status, where others raise."""


class ToolError(Deliberate):
    """The tool's body raised."""


class ArgumentError(Deliberate, TypeError):
    """The arguments do not fit the tool's signature. A real function raises TypeError for this."""
