"""Steps, grids, backtests and searches as the text that a player reads."""
