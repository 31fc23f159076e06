"""The commands that run something against the gateway."""
