"""One module for each SDK. They are slow to import, so only `connections` loads them, on first use.

Each has `connect(endpoint, http)`, which gives pydantic-ai's provider, and `model(name, provider)`.
"""
