"""One of Ma and Li's trained models, decoded in another way."""
