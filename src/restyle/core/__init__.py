"""What every layer needs: the user-facing error and the base of all parameter schemas."""
