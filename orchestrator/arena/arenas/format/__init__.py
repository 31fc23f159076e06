"""The parts of an arena file."""
