"""The method `seq2seq`: getting pairs, and teaching them to an adapter of a pretrained generator."""
