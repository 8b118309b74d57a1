"""Overrides of Django's date formats, by language."""
