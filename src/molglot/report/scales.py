"""What a metric's name says about its range and direction, and how its figures are written."""

import math
import re

from molglot.report.intervals import Value

_DIFFERENCE = re.compile(r".*_(drop|gain)")
_RATE = re.compile(
    r"(top\d+_)?(accuracy|exact|tanimoto|mces)|acc\d|mrr|bleu\w*|rouge\w|meteor|validity|maccs|rdk"
    r"|morgan|\w*localization|roc_auc|unchanged|same_answer|wrong_\w+|\w+_(match|rate|correct)"
)
_DISTANCE = re.compile(r"levenshtein\w*|fcd|top\d+_mces_distance")
_FAULT = re.compile(r"top\d+_mces|contradiction_rate|wrong_\w+")


def leaf(metric: str) -> str:
    """The name without its slices."""
    return metric.rpartition("/")[2]


def bounds(metric: str) -> tuple[float, float]:
    """Nothing is assumed of a user's own metric."""
    name = leaf(metric)
    if not _DIFFERENCE.fullmatch(name):
        if _RATE.fullmatch(name):
            return 0.0, 1.0
        if _DISTANCE.fullmatch(name):
            return 0.0, math.inf
    return -math.inf, math.inf


def lower_is_better(metric: str) -> bool:
    name = leaf(metric)
    return not _DIFFERENCE.fullmatch(name) and any(
        each.fullmatch(name) for each in (_DISTANCE, _FAULT)
    )


def heading(metric: str) -> str:
    return f"{metric} ↓" if lower_is_better(metric) else metric


def figure(number: float | None, sign: str = "-") -> str:
    return "" if number is None else f"{number:{sign}z.3f}"


def interval(value: Value, sign: str = "-") -> str:
    return "" if value.low is None else f"{figure(value.low, sign)} to {figure(value.high, sign)}"
