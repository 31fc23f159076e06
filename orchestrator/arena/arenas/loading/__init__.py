"""Makes an arena of a file's data, and says what is wrong with it."""
