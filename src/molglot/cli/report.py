"""`molglot report`."""

import argparse
from collections.abc import Sequence
from pathlib import Path


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        "molglot report", description="Compare runs and evaluations, and print the main table."
    )
    parser.add_argument(
        "folders", metavar="DIR", nargs="+", help="a run, an evaluation, or a folder of them"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=lambda text: Path(text).expanduser(),
        action="append",
        default=[],
        help="the page (.html), the table (.md, .tex, .csv) or the figure (.png, .svg); repeatable",
    )
    parser.add_argument(
        "--metric",
        metavar="NAME",
        action="append",
        default=[],
        help="show this in place of the headline metrics; repeatable",
    )
    options = parser.parse_intermixed_args(arguments)
    # Imported here, so that --help is quick.
    from molglot.report.formats import check_output, write_study
    from molglot.report.study import Study
    from molglot.report.tables import as_text

    for path in options.output:
        check_output(path)
    study = Study.read(options.folders, options.metric)
    # Files first: a pipe that closes early must not cost them.
    for path in options.output:
        write_study(study, path)
    print(as_text(study))
    if options.output:
        print("\nReport:", ", ".join(map(str, options.output)))
