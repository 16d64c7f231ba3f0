"""The client of the ARC service."""
