"""What the protocols' token rules are built from."""
