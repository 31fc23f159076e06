"""What runs inside a framework's environment, on the standard library alone."""
