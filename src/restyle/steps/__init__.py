"""What a method offers, and what each of its steps is given."""
