"""The code that is copied into each generated game. It imports nothing else of this project."""
