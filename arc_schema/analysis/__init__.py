"""Studying a world model outside a run: backtests, plans and accuracy on unseen states."""
