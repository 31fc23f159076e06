"""Tables of what a framework does when the model or the provider misbehaves."""
