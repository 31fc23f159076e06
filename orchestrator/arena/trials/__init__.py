"""What a run holds: its plan, and what the gateway and the worker are told for each trial."""
