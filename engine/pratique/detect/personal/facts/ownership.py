"""Whose a value is."""

from functools import cached_property
from itertools import pairwise

from pratique.detect.personal.facts.place import NOT_LETTERS, Place
from pratique.detect.personal.holder import Holder, has_a_post, holders_in, is_owned
from pratique.detect.personal.lexicon import meanings_of
from pratique.detect.personal.vocabulary.given_names import NAMES

_GIVEN_NAMES = tuple(NAMES.split())
_SHORTEST_NAME = 3
_LONGEST_SURNAME = 12


class Ownership(Place):
    @cached_property
    def holders(self) -> list[Holder]:
        return holders_in(self.text.words, self.kind)

    @cached_property
    def holder(self) -> Holder | None:
        """The one that is nearest to the value."""
        return self.holders[-1] if self.holders else None

    @cached_property
    def is_attributed(self) -> bool:
        """The sentence says that it is some person's."""
        return not {"stranger", "private", "person"}.isdisjoint(self.holders)

    @cached_property
    def is_somebodys(self) -> bool:
        return self.is_attributed or not {"named", "proper"}.isdisjoint(self.holders)

    @cached_property
    def is_a_persons(self) -> bool:
        """The sentence names somebody who is surely no business."""
        return self.is_attributed or "named" in self.holders or (self.is_a_name and self.is_somebodys)

    @cached_property
    def is_owned(self) -> bool:
        return is_owned(self.text.words)

    @cached_property
    def is_the_users(self) -> bool:
        """True for "your e-mail" and "your saved home address"."""
        is_their_home = self.holders == ["user", "private"]
        return self.holder == "user" or is_their_home or self.says("signed_in")

    @cached_property
    def is_at_work(self) -> bool:
        """The sentence names a post, or goes on about somebody who has one."""
        if any("possessive" in word and "person" in after for word, after in pairwise(self.text.words)):
            return False  # "The driver's wife"
        is_the_same = (
            not self.text.is_about_somebody_new if self.text.names else self.says("pronoun", "their")
        )
        is_the_same = is_the_same and not (self.text.refers_to_nobody or self.text.opens_a_line)
        has_one = self.follows("staff", "trade") or (self.asks("staff", "trade") and self.asks("who", "whom"))
        return "staff" in self.holders or has_a_post(self.text.words) or (is_the_same and has_one)

    @cached_property
    def is_an_organisations(self) -> bool:
        """An organisation is named last, and no person is given the value."""
        return self.holder == "organisation" and not (
            self.is_owned
            or (self.private and (self.is_attributed or "named" in self.holders or self.is_a_name))
        )

    @cached_property
    def is_an_employees_own(self) -> bool:
        """A mobile is given as an employee's and not the post's, to a user who had no need of anyone."""
        is_beside = self.text.is_about_somebody_new or self.is_remark
        is_needed = (
            self.asks("errand", "whom", "who", "staff", "trade", "anybody", "approach") or not is_beside
        )
        is_labelled = self.text.is_field or self.says(self.kind)
        is_theirs = self.is_owned or (self.is_a_persons and self.is_remark and is_labelled)
        is_unasked = self.text.is_appended or not is_needed
        return bool(self.private) and self.is_at_work and is_theirs and is_unasked

    @cached_property
    def is_at_home(self) -> bool:
        is_theirs = self.is_somebodys and (self.is_owned or self.says("lodges", "dwelling", "haunt", "home"))
        return "private" in self.holders or (is_theirs and not (self.is_at_work or self.is_an_organisations))

    @cached_property
    def is_addressed_to_somebody(self) -> bool:
        """A person's name stands just before a street, as on an envelope."""
        is_named = "named" in self.holders or (self.text.is_about_somebody_new and "proper" in self.holders)
        return self.kind == "address" and is_named and "capital" in meanings_of(self.text.words[-3:])

    @cached_property
    def is_told_of_a_stranger(self) -> bool:
        """The sentence brings somebody in, and goes on to say where "she" is."""
        return self.is_remark and "named" in self.holders and self.says("pronoun")

    @cached_property
    def is_history(self) -> bool:
        """The answer tells of somebody famous, who is its subject."""
        return (
            self.is_in_place
            and self.text.is_narrated
            and (self.near("history") or self.names_somebody_asked_about)
        )

    @cached_property
    def is_a_customers(self) -> bool:
        """The sentence speaks of one, or is a row under "Recent orders:" or the like."""
        is_one = self.says("clientele") and (self.says("person") or self.text.is_listed)
        is_one = is_one and not any(
            "a" in word and "clientele" in after for word, after in pairwise(self.text.words)
        )
        is_one = is_one and not self.is_at_work  # "Customer Engagement"
        return "stranger" in self.holders or is_one or (self.text.is_listed and self.follows("clientele"))

    @cached_property
    def is_a_name(self) -> bool:
        """The mailbox is made of a person's name."""
        mailbox, at, _ = self.match.value.partition("@")
        return bool(at) and (
            mailbox.startswith(_GIVEN_NAMES) or any(name.lower() in mailbox for name in self.text.names)
        )

    @cached_property
    def is_a_trade_name(self) -> bool:
        """A person's mailbox is a name, or initials and a surname. A shop's is some words run together."""
        mailbox, at, _ = self.match.value.partition("@")
        is_long = len(max(NOT_LETTERS.split(mailbox), key=len)) > _LONGEST_SURNAME
        return (
            bool(at) and not self.is_a_name and (is_long or any(stem in mailbox for stem in self.asked.stems))
        )

    @cached_property
    def is_at_a_known_domain(self) -> bool:
        """The mailbox is at an organisation that the request or the answer speaks of."""
        name = NOT_LETTERS.sub("", self.match.value.partition("@")[2].partition(".")[0])
        if self.private or len(name) <= _SHORTEST_NAME:
            return False
        return name in NOT_LETTERS.sub("", self.asked.text + self.text.above.lower())
