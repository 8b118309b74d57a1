"""The ways to reach a bot. Each is a thin layer over the same turns."""
