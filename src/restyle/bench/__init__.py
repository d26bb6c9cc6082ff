"""`restyle bench`: speed, memory and size, beside a peer in CTranslate2."""
