"""The commands that list, make and check arenas and frameworks."""
