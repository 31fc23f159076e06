"""The Docker runtime: gateways and workers in containers, and jobs on Redis Streams.

`recipes` links to the files that images are built from, so that a wheel carries them.
"""
