"""Requests and replies between this user's processes: one line of JSON each way on a socket."""
