"""The confined processes that run the agent's code. docs/world-models.md gives their limits."""
