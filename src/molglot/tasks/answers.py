"""Finding the answer in a model's text, as tolerantly as a fair reader would."""

import re

_THINK_END = re.compile(r"<\s*/\s*think(?:ing)?\s*>", re.IGNORECASE)
_THINK_START = re.compile(r"\s*<\s*think(?:ing)?\s*>", re.IGNORECASE)
# A fence's language is lower case, which tells it from a first line such as CCO.
_FENCE = re.compile(r"```(?:(?:(?i:smiles|selfies)\s|[a-z]+[ \t]*\r?\n)(?=\s*[^`\s]))?")
#: What stands between two tags that are only mentioned, as the prompts mention them.
_MENTION = re.compile(r"[\s`]*(?:and|\.\.\.|…)[\s`]*")
_WRAPPERS = (("**", "**"), ("`", "`"), ('"', '"'), ("'", "'"), ("“", "”"), ("$", "$"))


def after_reasoning(text: str) -> str:
    """What follows a `<think>` block. Reasoning that never ends holds no answer."""
    text = _THINK_END.split(text)[-1]
    return "" if _THINK_START.match(text) else text.strip()


def last_tagged(text: str, tag: str) -> str | None:
    """The content of the last `<tag>...</tag>`: an earlier one may be quoted in reasoning."""
    name = tag.replace("_", r"(?:\\?_|[ -])")
    opening = None
    content = None
    for mark in re.finditer(rf"<\s*(/?)\s*{name}\s*>", text, re.IGNORECASE):
        if not mark[1]:
            opening = mark.end()
        elif opening is not None:
            if not _MENTION.fullmatch(text, opening, mark.start()):
                content = text[opening : mark.start()]
            opening = None
    return None if content is None else undecorated(content)


def undecorated(text: str) -> str:
    """Strip code fences, backticks, quotes and bold marks from around an answer."""
    text = _FENCE.sub("", text).strip()
    for opening, closing in _WRAPPERS * 2:
        if len(text) > 2 * len(opening) and text.startswith(opening) and text.endswith(closing):
            text = text[len(opening) : -len(closing)].strip()
    return text


def tagged_molecule(text: str, notation: str | None = None) -> str | None:
    """The last `<smiles>` or `<selfies>` outside the reasoning, by preference in `notation`."""
    text = after_reasoning(text)
    return (notation and last_tagged(text, notation)) or last_tagged(text, "(?:smiles|selfies)")


def described_first(structure_description: str, answer: str) -> str:
    """A target that describes the structure, where scoring does not look, before it answers."""
    return f"<think>{structure_description}</think> {answer}"
