"""The method `llm`: a large language model behind a server. Nothing is trained."""
