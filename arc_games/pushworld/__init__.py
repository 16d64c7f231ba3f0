"""PushWorld, the puzzles of github.com/google-deepmind/pushworld."""
