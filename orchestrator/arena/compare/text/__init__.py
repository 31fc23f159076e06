"""Finds text that the model was sent in one trial, and not in its counterpart."""
