"""What went missing in a trial, and what happened that must not."""
