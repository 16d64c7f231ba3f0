"""The five actors, the messages that they exchange, and the start-up of Ray."""
