"""The transfer methods. None imports another, or the metrics."""
