"""The prose of a report, a section to a file. Every figure and every claim in it is read from the records."""
