"""Tables, dataframes, comparisons and plots of what runs have scored."""
