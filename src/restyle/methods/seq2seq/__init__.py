"""A pretrained sequence-to-sequence model, fine-tuned on pairs and checked by a critic."""
