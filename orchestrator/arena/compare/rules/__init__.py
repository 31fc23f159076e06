"""Pairs the trials of two runs, and finds what changed in each pair."""
