"""Whether two groups' means can be set side by side."""

from collections.abc import Sequence

from molglot.report.groups import Group


def mismatch(group: Group, standard: Group) -> str:
    """What makes `group` unlike `standard`, in a few words. Empty if nothing does."""
    return "; ".join(filter(None, (other_task(group, standard), other_data(group, standard))))


def other_task(group: Group, standard: Group) -> str:
    own, usual = group.first, standard.first
    if own.task != usual.task:
        return f"task {own.task}, not {usual.task}"
    if own.version != usual.version:
        return f"task version {own.version}, not {usual.version}"
    return ""


def other_data(group: Group, standard: Group) -> str:
    own, usual = group.first, standard.first
    # A public split is the same data whatever ids its file gives the rows.
    public = own.published and own.published == usual.published
    if group.checksums != standard.checksums and not public:
        drawn = own.data == usual.data and (own.is_sample or usual.is_sample)
        return "another sample of the data" if drawn else "other data"
    if group.size != standard.size:
        return f"{group.size} examples, not {standard.size}"
    return ""


def choose_standard(groups: Sequence[Group]) -> Group:
    """The group that others are flagged against: on a public split if any is, and most usual."""

    def merit(group: Group) -> tuple[bool, int]:
        return bool(group.first.published), sum(not mismatch(each, group) for each in groups)

    return max(groups, key=merit)
