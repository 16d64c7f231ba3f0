"""The process that starts a run, holds its lock and assigns its games to the actors."""
