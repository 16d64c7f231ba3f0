"""Chooses a game's rules, and searches for levels that teach and test them."""
