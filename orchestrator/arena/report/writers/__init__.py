"""The formats of a report, other than its page."""
