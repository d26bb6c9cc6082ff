"""Reading and writing users' files: lines, documents and tables."""
