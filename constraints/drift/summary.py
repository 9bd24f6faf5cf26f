"""The sentences that say what a drift is."""

from constraints.drift.reasons import named
from pages.edits.edit import Change, Edit
from pages.edits.vocabulary import DEADLINE, meanings
from pages.message import Message, say, say_count
from pages.values import ValueKind

LONGEST_LABEL = 40  # characters that still leave room for the values in a subject line


def summary(edit: Edit, others: int, pages: int, sure: bool) -> Message:
    """`others` counts the further changes that the same pages missed."""
    what, old, new = _what(edit), named(edit.was), named(edit.now)
    if not sure:
        return say_count(
            "{change}, and {count} page may need the same change",
            "{change}, and {count} pages may need the same change",
            pages,
            change=_change(edit),
        )
    if others:
        return say_count(
            "{change}, {others}, and {count} page still shows the old text",
            "{change}, {others}, and {count} pages still show the old text",
            pages,
            change=_change(edit),
            others=say_count("with {count} other change", "with {count} other changes", others),
        )
    if edit.change is Change.LINK:
        return say_count(
            "A link changed from {old} to {new}, and {count} page still has the old one",
            "A link changed from {old} to {new}, and {count} pages still have the old one",
            pages,
            old=old,
            new=new,
        )
    if not old:
        return say_count(
            "“{new}” was added, and {count} page still lacks it",
            "“{new}” was added, and {count} pages still lack it",
            pages,
            new=new,
        )
    if not new:
        return say_count(
            "“{old}” was removed, and {count} page still shows it",
            "“{old}” was removed, and {count} pages still show it",
            pages,
            old=old,
        )
    return say_count(
        "{what} changed from “{old}” to “{new}”, and {count} page still shows the old one",
        "{what} changed from “{old}” to “{new}”, and {count} pages still show the old one",
        pages,
        what=what,
        old=old,
        new=new,
    )


def departure_summary(edit: Edit, authority: str | None, sites: int) -> Message:
    if authority:
        return say("{change}, unlike the site {site}", change=_change(edit), site=authority)
    return say("{change}, unlike {sites} other sites", change=_change(edit), sites=sites)


def departure_reason(reason: Message, authority: bool) -> Message:
    if authority:
        return say("{reason} The site that still has the old text is an authority.", reason=reason)
    return say(
        "{reason} One page departs from several sites, so its owner is asked first. If the edit is right, "
        "acknowledge this finding, and the other sites’ owners will be told.",
        reason=reason,
    )


def _change(edit: Edit) -> Message:
    old, new = named(edit.was), named(edit.now)
    if not old:
        return say("“{new}” was added", new=new)
    if not new:
        return say("“{old}” was removed", old=old)
    return say("{what} changed from “{old}” to “{new}”", what=_what(edit), old=old, new=new)


def _what(edit: Edit) -> Message:
    label, value = edit.setting.label, edit.was.value or edit.now.value
    if edit.change is Change.LINK:
        return say("A link")
    if 0 < len(label) <= LONGEST_LABEL and any(map(str.isalpha, label)):
        return say("“{label}”", label=label)
    match value and value.kind:
        case ValueKind.DATE:
            return say("A deadline") if DEADLINE in meanings(edit.setting.near) else say("A date")
        case ValueKind.TIME:
            return say("A time")
        case ValueKind.MONEY:
            return say("An amount")
        case ValueKind.PHONE:
            return say("A phone number")
        case ValueKind.EMAIL:
            return say("An e-mail address")
        case ValueKind.VERSION:
            return say("A version")
        case ValueKind.NUMBER:
            return say("A number")
    return say("A name") if edit.now.is_name else say("The wording")
