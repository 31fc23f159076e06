"""One trial: what was said in it, and how to run it again."""
