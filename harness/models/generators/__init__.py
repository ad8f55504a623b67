"""Text generators: a local model, an OpenAI-compatible endpoint or a command, behind one interface."""
