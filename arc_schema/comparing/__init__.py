"""`compare`: reads runs as the trials of arms, and shows the comparison as tables and plots."""
