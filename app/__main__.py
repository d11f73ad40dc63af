"""`python -m app` is the `viewchain` command."""

from app.cli import main

if __name__ == "__main__":
    main()
