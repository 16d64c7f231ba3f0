"""Rules for games of buttons and gauges."""
