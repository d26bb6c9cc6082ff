"""Tables, figures, the page, and publishing them."""
