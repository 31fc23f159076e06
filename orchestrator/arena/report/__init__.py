"""Turns a stored run into tables, and tables into each output format."""
