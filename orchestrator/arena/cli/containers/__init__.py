"""The commands for images and stacks, and the containers' own programs."""
