"""Flow tests and replay."""
