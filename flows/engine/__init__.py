"""Runs flows. It knows no database, network or clock: those come in through ports."""
