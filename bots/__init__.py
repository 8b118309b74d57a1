"""Bots, who may use them, and everything outside that their flows can reach."""
