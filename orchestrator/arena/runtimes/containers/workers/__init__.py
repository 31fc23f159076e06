"""A framework's worker containers, and the queue that feeds them."""
