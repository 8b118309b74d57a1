"""OpenAI's protocol: each bot is a model."""
