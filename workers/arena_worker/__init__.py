"""What runs beside a framework. The host and the supervisor need only the standard library."""
