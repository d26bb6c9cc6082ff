"""What every method rewrites with: the units of a sentence, edits to typed text, and the rewriter."""
