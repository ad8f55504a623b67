"""Texts of many sentences: split, aligned, and judged a few sentences at a time."""
