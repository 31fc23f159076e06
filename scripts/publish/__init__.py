"""Turns a whole mock run into the reference results, and those into the docs' tables and picture."""
