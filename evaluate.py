"""The same as `molglot evaluate`. For its options, run it with --help."""

import sys

from molglot.cli.main import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
