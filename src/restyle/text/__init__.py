"""Documents, sentences, tokens, masking, edits and the guard of facts."""
