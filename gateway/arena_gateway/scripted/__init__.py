"""The scripted model: which step a request gets, and that step's form on the wire."""
