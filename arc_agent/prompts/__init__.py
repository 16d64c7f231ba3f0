"""What a player is told outside tool results."""
