"""Printing text that a stranger wrote."""


def plain(text: object) -> str:
    """Control characters are spelled out, so that the text can neither start a line nor steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))
