"""The entry point. It handles a KeyboardInterrupt during the import of the commands too."""

import sys


def main() -> None:
    try:
        from samref import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
