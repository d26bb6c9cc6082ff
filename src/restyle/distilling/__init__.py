"""`restyle distill`: from unlabelled text and a style in words to a small model, by way of a large one."""
