"""Argument parsing and printing. Heavy imports stay inside the commands."""
