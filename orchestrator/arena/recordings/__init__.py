"""One program's traffic, in a run's folder or in a cassette."""
