"""Rules for machines that only the `hard` tier draws."""
