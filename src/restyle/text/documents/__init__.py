"""Finding the prose in a text: in plain lines, wrapped paragraphs, Markdown or HTML."""
