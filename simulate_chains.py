"""Fit the Information Bottleneck model to a data set: the same as `viewchain simulate`."""

import sys

from viewchain.app.cli import main

if __name__ == "__main__":
    main(["simulate", *sys.argv[1:]])
