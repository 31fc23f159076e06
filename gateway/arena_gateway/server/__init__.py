"""The HTTP server: its routes, and the sessions that record what reaches them."""
