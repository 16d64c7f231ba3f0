"""The parts of an episode's state. Each is a pure fold of the episode's events.

A reader that needs one part folds only that part. `events.episode.Episode` combines them all.
Each `apply` handles an event before it passes the event on, so it sees its base classes as they
were before that event.
"""
