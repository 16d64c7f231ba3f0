"""How one episode is played, without Ray: the loop, the gate, the tools and the players."""
