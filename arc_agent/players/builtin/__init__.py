"""The player that needs no language model and no key, and knows no game."""
