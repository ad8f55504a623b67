"""The `harness` command."""


def main() -> None:
    from harness.cli.app import run

    run()


if __name__ == "__main__":
    main()
