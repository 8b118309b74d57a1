"""The flow language: its engine, its steps, and stored versions."""
