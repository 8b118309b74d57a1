"""Words, by language. `en.toml` explains each kind."""
