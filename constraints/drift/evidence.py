"""What can be said for and against a mention being about the same thing as an edit. `judge` weighs it."""

import re
from urllib.parse import urlsplit

from constraints.drift import likeness
from constraints.drift import tuning as points
from constraints.drift.candidate import Candidate
from constraints.drift.case import Case
from constraints.drift.nature import Nature, is_slip, keeps_part_of_name, value_rarity
from pages.archive import latest_year
from pages.context import context_of
from pages.edits.edit import Excerpt
from pages.edits.mention import Mention
from pages.edits.targets import target_at, target_of, words_of
from pages.edits.vocabulary import CONTACT, NEXT, is_noun, is_weekday, meanings, size_of
from pages.values import ValueKind
from pages.words import fold, words

_DIGITS = re.compile(r"\d+")


class Evidence:
    def __init__(self, case: Case, mention: Mention, candidate: Candidate) -> None:
        self.case, self.edit, self.mention, self.candidate = case, case.edit, mention, candidate
        self.here, self.there = case.edit.setting, candidate.setting_of(mention, case.nature is Nature.LINK)
        self.found = Excerpt.of(mention)
        self.rarity = self._rarity()
        self.copy = likeness.copy_points(self.here, self.there)
        self.topic = likeness.topic_points(self.here, self.there) if self._stands_for_itself() else 0
        self.affinity = max(self.copy, self.topic)

    def is_summary(self) -> bool:
        """One of the two is a card or row that links to the other's page."""
        if self.case.nature is not Nature.VALUE or self.rarity < points.COMMON:
            return False
        if self.there.leads_to:
            return not self.there.framed and target_at(self.edit.url) in self.there.leads_to
        return not self.here.framed and target_at(self.candidate.page.url) in self.here.leads_to

    def is_translation(self) -> bool:
        """The page is the edited one in another language."""
        page = self.candidate.page
        if self.case.nature is not Nature.VALUE or self.edit.was.language[:2] == page.language[:2]:
            return False
        return likeness.in_any_language(self.edit.url) == likeness.in_any_language(page.url)

    def is_same_link(self) -> bool:
        edit = self.edit
        links = self.candidate.links_to(edit.was.target) if edit.was.target and edit.link_words else ()
        return any(Mention.of_link(link) == self.mention and words_of(link) == edit.link_words for link in links)

    def calls_page_by_old_heading(self) -> bool:
        """The page's heading was changed in part, and a link to that page has the old one for its words."""
        was, now = (set(words(side.live)) for side in (self.edit.was, self.edit.now))
        if not (self.here.markup.startswith(("h1", "h2")) and was & now and was - now):
            return False
        heading = fold(self.edit.was.live)  # which may have a number before it
        links = (link for link in self.mention.passage.links if words_of(link) and heading.endswith(words_of(link)))
        return any(target_of(link) == target_at(self.edit.url) for link in links)

    def is_former_contact(self) -> bool:
        """Someone gave way to a successor and has left the page, and this place still says to ask them."""
        if self.case.nature is not Nature.NAME or self.case.rivals:
            return False
        are_people = all(2 <= len(side.terms) <= 3 for side in (self.edit.was, self.edit.now))
        return are_people and CONTACT in meanings(self.there.near)

    def is_old_name(self) -> bool:
        """The name itself was changed, wherever it stood, or its spelling was corrected."""
        if self.case.nature is not Nature.NAME or not self.found.is_name:
            return False
        old, new = ([term.key for term in side.terms] for side in (self.edit.was, self.edit.now))
        same_ends = len(old) > 1 and (old[0], old[-1]) == (new[0], new[-1]) and not self.case.rivals
        return same_ends or is_slip(self.edit, 1) or (self.case.wordings > 1 and keeps_part_of_name(self.edit))

    def is_another_record(self) -> bool:
        """A template fills this place in for each page or item, and this one is about something else."""
        here, there = self.here, self.there
        if target_at(self.candidate.page.url) in self.edit.unlinked:
            return True  # an item gave way to another, and this is its own page
        is_entry = here.markup.startswith(("li", "dt", "dd", "td"))
        if is_entry and here.markup == there.markup and self.is_beside_the_edit():
            return True  # another entry of the edited list or table
        if not self.case.is_field or self.is_summary():
            return False
        if here.markup == there.markup:
            titles = (here.heading, there.heading), (here.subject, there.subject)
            return any(likeness.contrast(*names, here, there) for names in titles)
        named = any(name and meanings(name) <= there.meanings for name in (here.heading, here.subject))
        return not named and self.topic < points.ALIKE

    def is_beside_the_edit(self) -> bool:
        """Whoever edited the page saw the rest of it, and may have left it on purpose. Not so its menu and footer."""
        if self.candidate.page.url != self.edit.url:
            return False
        return self.here.framed or not self.there.framed or self.mention.passage.text == self.edit.now.text

    def is_named_otherwise(self) -> bool:
        """Each has a label or heading with a word that the other lacks."""
        here, there = self.here, self.there
        if self._are_siblings() and likeness.contrast(here.heading, there.heading, here, there):
            return True
        if self.rarity >= points.UNIQUE:
            return False  # a phone number or a file is the same under any heading, and by any words
        return likeness.contrast(here.name, there.name, here, there) and not self._is_one_statement()

    def is_of_another_time(self) -> bool:
        """It names an earlier year, or the edit is of the next date in a series and this is just one of them."""
        if likeness.same_wording(self.here, self.there) and self.there.framed:
            return False
        value = self.edit.was.value
        if value and value.kind is ValueKind.DATE and NEXT in meanings(self.here.near) - self.there.meanings:
            return True
        year = latest_year(f"{context_of(self.mention.passage).heading} {self.mention.passage.live}")
        ours = f"{self.edit.was.live} {self.edit.now.live} {' '.join(self.here.words)}"
        return bool(year and year < self.case.year and str(year) not in ours and not (value and value.year == year))

    def shares_no_word(self) -> bool:
        """Their clauses have nothing in common. A name stands in many roles, so it needs a word of the same role."""
        if self.rarity >= points.UNIQUE:
            return False
        shared = meanings(self.here.near) & meanings(self.there.near)
        if self.case.nature is Nature.NAME:
            return bool(self.case.rivals) or not (shared or self.topic >= points.PER_NEAR_WORD)
        return likeness.are_strangers(self.here, self.there) or (
            not shared and self.rarity < points.RARE and self.topic < points.MOST_CROSS
        )

    def is_another_sentence(self) -> bool:
        """Everyday words are only stale where the whole sentence was copied; one that is merely like it may differ."""
        is_copy = self.there.framed or likeness.same_sentence(self.here, self.there)
        return self.case.nature.needs_copy and not is_copy

    def follows_what_left(self) -> bool:
        """It is about a thing that the edit took away along with its value, as when a list rolls on."""
        if self.edit.unlinked & self.there.leads_to and not likeness.has_same_company(self.here, self.there):
            return True
        theirs, kept = meanings(self.there.near | self.there.name), self.here.near | self.here.name | self.here.subject
        return not meanings(self.edit.lost).isdisjoint(theirs) and likeness.worth(meanings(kept) & theirs) < 1

    def fits_a_rival(self) -> bool:
        """Only a label can make a phone number or the like another thing's."""
        rivals = (rival for rival in self.case.rivals if rival.name or self.rarity < points.UNIQUE)
        return any(likeness.affinity(rival, self.there) >= self.affinity for rival in rivals)

    def has_the_new_too(self) -> bool:
        """The page has the new text beside the old, or as the next of a series, or at a place that fits better."""
        now, (passage, (start, end)) = self.edit.now, self.mention
        had_both = fold(now.part) in fold(self.edit.was.live) and not now.target
        is_edited_page = self.candidate.page.url == self.edit.url
        for other in self.candidate.mentions(now)[: points.MOST_RIVALS] if now.part or now.target else ():
            if other.passage is passage:
                if not had_both or other.span[0] <= start <= end <= other.span[1]:
                    return True
            elif not (had_both or is_edited_page) and self._fits_better(other):
                return True
        return False

    def _are_siblings(self) -> bool:
        """Whether both are the same short line in two records of one template, such as two products or days."""
        here, there = self.here, self.there
        shared = max(likeness.copied_words(here, there), size_of(here.near & there.near))
        if here.markup != there.markup or here.framed or shared > points.SHORT_STATEMENT:
            return False
        mine, theirs = (
            urlsplit(url).path.rstrip("/").rpartition("/")[0] for url in (self.edit.url, self.candidate.page.url)
        )
        fields = zip(here.neighbours, there.neighbours, strict=True)
        other_values = any(a != b and _DIGITS.sub("", a) == _DIGITS.sub("", b) for a, b in fields)
        alike = bool(here.heading & there.heading) or all(any(map(is_weekday, side.heading)) for side in (here, there))
        return alike or mine == theirs != "" or (other_values and self.rarity < points.RARE)

    def _is_one_statement(self) -> bool:
        """Sentences are not labels: they can put one thing in many ways, and only contrast if they run parallel."""
        here, there = self.here, self.there
        sentences = [side.live.endswith((".", "!", "。")) for side in (self.edit.was, self.found)]
        if not any(sentences):
            return False
        parallel = all(sentences) and here.before[:1] == there.before[:1] and likeness.copied_words(here, there) > 0
        return likeness.same_wording(here, there) or not parallel

    def _fits_better(self, other: Mention) -> bool:
        is_link = self.case.nature is Nature.LINK
        setting = self.candidate.setting_of(other, is_link)
        lead = likeness.affinity(self.here, setting) - self.affinity
        if setting.markup == self.there.markup and not likeness.same_wording(self.here, self.there):
            return is_link or lead >= 0
        return self.rarity < points.UNIQUE and lead > points.PER_NEAR_WORD and not self.is_old_name()

    def _rarity(self) -> float:
        """A bare 2 is not "2 days", nor 5 the version 5.0. But a word can serve as a unit: "12 pages", "Java 8"."""
        here, there = self.here, self.there
        if self.case.nature is Nature.BLANK and (here.label == there.label != "" or here.near == there.near != set()):
            return points.UNUSUAL  # the same thing is still to be announced
        if self.case.nature is not Nature.VALUE or not (value := self.found.value):
            return self.case.rarity
        is_count = value.kind is ValueKind.NUMBER and not likeness.is_year(f":{value.key}") and self._has_same_noun()
        return max(min(self.case.rarity, value_rarity(value)), points.UNUSUAL if is_count else 0)

    def _has_same_noun(self) -> bool:
        """There are two or three of everything, so a count needs two digits."""
        sides = [(self.here.before, self.there.before)]
        if len(self.found.part) > 1:
            sides.append((self.here.after, self.there.after))
        return any(mine and mine[:1] == theirs[:1] and is_noun(mine[0]) for mine, theirs in sides)

    def _stands_for_itself(self) -> bool:
        """Whether it can be known outside a copy of its passage."""
        nature, here, there = self.case.nature, self.here, self.there
        if nature is Nature.VALUE and self.rarity < points.COMMON:
            alone = not (there.before or there.after) or not (here.before or here.after)
            beside = set(here.before[:1]) & set(there.before[:1]) | set(here.after[:1]) & set(there.after[:1])
            return alone or likeness.weight(beside) > 0
        return self.found.is_name if nature is Nature.NAME else not nature.needs_copy
