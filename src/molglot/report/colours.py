"""One colour an arm, the same in tables and plots."""

from itertools import cycle

from molglot.report.study import Study

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
_PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


def colours_of(study: Study) -> dict[str, str]:
    return dict(zip(study.labels, cycle(_PALETTE)))
