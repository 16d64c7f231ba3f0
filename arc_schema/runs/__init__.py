"""Starting, resuming, forking and replaying runs and experiments."""
