"""Starting, resuming, forking and replaying runs and experiments.

`api` takes a caller's `options`, and `launch` holds the folders. `work_left` says what is to be
played, `preflight` checks its games and players, and `openings` makes its first events. `driving`
then starts the actors, and gives each run a `coordinator`.
"""
