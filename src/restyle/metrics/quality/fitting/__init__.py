"""How heads.npz is made. Scoring imports nothing from here."""
