"""ARC-AGI-3 as a world: its toolkit, its service and the bundled games."""
