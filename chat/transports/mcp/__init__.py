"""MCP over HTTP: each bot is a tool, and editors get tools for building flows."""
