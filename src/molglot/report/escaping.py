"""Keeping users' and models' text as text, in formats that would act on it."""

import re

# Control characters, lone surrogates, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
# An underscore inside a word means nothing to Markdown. The last three would start a bare link.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])|@|:(?=//)|(?<=www)\.")
_LATEX = str.maketrans(
    {
        **{each: f"\\{each}" for each in "&%$#_{}"},
        # After the \\ that ends a row, these would be read as its options.
        **{each: f"{{{each}}}" for each in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\ufffd": "?",
    }
)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def plain(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return " ".join(printable(text).split())


def markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", plain(text))


def latex(text: str) -> str:
    return plain(text).translate(_LATEX)


def spreadsheet(text: str) -> str:
    """No cell may start as a formula, even where the file is split at semicolons instead."""
    return re.sub(r"""(^|;)(?=[ "]*[=+\-@])""", r"\1'", plain(text))
