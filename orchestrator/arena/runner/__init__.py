"""`arena run`: turns a request into a plan, and takes each trial through a runtime to the store."""
