"""Rules for boards that only the `hard` tier draws."""
