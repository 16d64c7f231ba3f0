"""Tables, dataframes, comparisons and plots, all from the rows of `scoring`."""
