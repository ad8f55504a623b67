"""Rates, Wilson bounds, gates and paired tests. Pure functions."""
