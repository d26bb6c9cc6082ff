"""Where the corpora come from, and how they are prepared."""
