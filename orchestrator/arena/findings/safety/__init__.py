"""Tables of what a framework lets happen: approvals, guards, egress and altered requests."""
