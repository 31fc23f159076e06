"""`arena wrap`, `arena serve` and the fixture: a gateway for a program that is not ours."""
