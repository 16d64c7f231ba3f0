"""The tuned path: search over states that are packed into rows of integers, in compiled code."""
