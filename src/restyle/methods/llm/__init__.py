"""The method `llm`: a large language model behind a server that speaks the OpenAI chat protocol."""
