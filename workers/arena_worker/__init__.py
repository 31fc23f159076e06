"""What runs beside a framework. The host needs only the standard library."""
