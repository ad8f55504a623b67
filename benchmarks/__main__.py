"""`python -m benchmarks [NAME [OPTIONS]]`: one benchmark, or the standard ones in turn."""

import sys
from importlib import import_module

STANDARD = ("nli", "designs", "commands", "generation")

if __name__ == "__main__":
    for name in sys.argv[1:2] or STANDARD:
        print(f"\n## {name}\n", flush=True)
        import_module(f"benchmarks.{name}").main(sys.argv[2:])
