"""Opening the two kinds of fine-tuned model that earlier releases trained. Nothing trains them now."""
