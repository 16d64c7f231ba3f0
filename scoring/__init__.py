"""From a log to a result: `tally` folds it, and `attempts` and `games` are the rows."""
