"""Reading users' files, and rewriting a cell of a table."""
