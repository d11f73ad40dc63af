"""`python -m viewchain` is the `viewchain` command."""

from viewchain.app.cli import main

if __name__ == "__main__":
    main()
