"""Case records, users' files and importers."""
