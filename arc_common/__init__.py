"""What every layer needs: the two error types, reading users' files, and loading plug-ins."""
