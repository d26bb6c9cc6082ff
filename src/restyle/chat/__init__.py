"""Having a large language model rewrite sentences, through a server that speaks the OpenAI chat protocol."""
