"""What every package needs: errors, settings, whole-or-nothing writes and model folders."""
