"""Moved to arc_common.processes."""
