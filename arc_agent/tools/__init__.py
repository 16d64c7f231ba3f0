"""The tools. Each is one file here, and `registry.py` finds them."""
