"""Runs turns and stores them."""
