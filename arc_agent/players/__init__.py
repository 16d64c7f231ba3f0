"""The players. Each one decides which tool is called next."""
