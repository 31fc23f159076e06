"""The orchestrator: plans a run, dispatches its trials, and scores and reports what the gateway saw."""
