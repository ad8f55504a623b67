"""The `harness` command."""

import sys


def main() -> None:
    # A hook runs before every shell command of an agent, so it does not wait for the command tree to load.
    match sys.argv[1:]:
        case ["guard", "hook"]:
            from harness.cli.hook import answer

            answer(None)
        case ["guard", "hook", "--policy", file]:
            from harness.cli.hook import answer

            answer(file)
        case _:
            from harness.cli.app import run

            run()


if __name__ == "__main__":
    main()
