"""The NLI engine, the parser and the inference cache."""
