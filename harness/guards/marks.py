"""Private-use characters that stand, inside a word or a stream, for text that the guard cannot spell out."""

UNKNOWN = "\ue000"  # Could be anything.
SOME = "\ue001"  # A selection of the names in a folder, as `find -name` gives.
ON_DISK = "\ue002"  # The content of a file. The guard never reads one.


def readable(text: str) -> str:
    return text.translate({ord(UNKNOWN): "<unknown>", ord(SOME): "<matches>", ord(ON_DISK): "<file>"})
