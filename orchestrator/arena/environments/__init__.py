"""Each framework's own virtual environment, at its locked versions or at others."""
