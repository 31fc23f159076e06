"""Tables of what a framework sends, and what that costs."""
