"""What live and replay runs add to the engine: where replies come from, and when to stop."""
