"""Getting training pairs: from a variant that rewrites the training text, or from a user's file."""
