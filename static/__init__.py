"""Browser code. A package only so that it is installed, and can be found."""
