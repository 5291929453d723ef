"""The same as `molglot train`. For its options, run it with --help."""

import sys

from molglot.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
