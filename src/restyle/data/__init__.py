"""Users' files and the public corpora."""
