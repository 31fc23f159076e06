"""Tables of a wrapped program's traffic."""
