"""A worker container's program, which takes its jobs from Redis."""
