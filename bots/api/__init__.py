"""The REST API: its conventions, and the routes for bots and the builder."""
