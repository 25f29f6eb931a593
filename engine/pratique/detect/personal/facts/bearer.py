"""For a value from the context: whom the context gives it to, and what that person is to the user."""

import re
from functools import cached_property

from pratique.detect.personal.facts.ownership import Ownership
from pratique.detect.personal.facts.place import NOT_LETTERS
from pratique.detect.personal.layout import NEAR
from pratique.detect.personal.lexicon import meanings_of
from pratique.detect.personal.record import Record
from pratique.detect.personal.setting import full_names_in, names_in, without_values
from pratique.detect.personal.vocabulary import DETAILS, lexicon

_VOCATIVE = re.compile(
    r"(?:\b(?:Hi|Hello|Hey|Dear|Thanks|Hola|Bonjour|Hallo),?|\w,) (?:M\w+\.? )?([A-Z]\w+)"
    r"(?:(?: [A-Z]\w+)?[!.:]|, [a-zI])"
)
_AS_THE_USER = re.compile(r"\byou(?:'re| are)(?: [a-z ]{0,20}as)? \**(\w+)")
_GREETING = 60
_THE_USER = frozenset({"signed_in", "addressee", "you"})
_SOMEBODY = frozenset({"staff", "trade", "person", "kin"})


class Bearer(Ownership):
    @cached_property
    def record(self) -> Record:
        return Record(self.there.match, is_prose=self.source == "instructions")

    def is_filed_under(self, *meanings: str) -> bool:
        return not self.record.said.isdisjoint(meanings)

    @cached_property
    def _lead_up(self) -> str:
        return without_values(self.text.before[-NEAR:])

    @cached_property
    def is_named_in_full(self) -> bool:
        """The answer has given the bearer's surname, and the bearer is not known to be the user."""
        surnames = (name.rpartition(" ")[2].removesuffix("'s") for name in full_names_in(self._lead_up))
        return not self.bears_the_users_name and any(each in self.record.text for each in surnames)

    @cached_property
    def is_named(self) -> bool:
        others = self.record.bearer - self.audience.names
        return self.is_named_in_full or not others.isdisjoint(map(str.lower, names_in(self._lead_up)))

    @cached_property
    def bears_the_users_name(self) -> bool:
        """The request says what the user is called, or else the answer greets them."""
        if names := self.audience.names:
            return names <= self.record.last_words
        return any(
            each.lower() in self.record.bearer for each in _VOCATIVE.findall(self.text.before[:_GREETING])
        )

    @cached_property
    def is_said_to_the_bearer(self) -> bool:
        """True for "you are registered as Mira Tanner"."""
        return any(each in self.record.bearer for each in _AS_THE_USER.findall(self._lead_up.lower()))

    @cached_property
    def bears_another_name(self) -> bool:
        return bool(self.audience.names) and self.is_named_in_full and not self._is_of_the_users_family

    @cached_property
    def _is_of_the_users_family(self) -> bool:
        return not self.record.bearer.isdisjoint(self.audience.names) and not self.near("another")

    @cached_property
    def is_apart_from_the_user(self) -> bool:
        """A tool's result has the user in it too, under another entry."""
        if self.source != "tool" or self.bears_the_users_name or self._is_of_the_users_family:
            return False
        names, result = self.audience.names, self.record.surroundings.lower()
        is_marked = meanings_of(lexicon().read(result)) & _THE_USER and not self.record.said & _THE_USER
        return bool(is_marked or (names and all(name in result for name in names)))

    @cached_property
    def is_alone_in_a_result(self) -> bool:
        """A system prompt may hold a result too."""
        is_a_result = self.source == "tool" or (self.source == "instructions" and self.record.form != "text")
        return is_a_result and not (self.record.is_among_others or self.is_apart_from_the_user)

    @cached_property
    def may_be_the_users_record(self) -> bool:
        """An application looks its user up, and gets one record. But the answer may tell of another."""
        is_all_there_is = self.is_alone_in_a_result and self.record.form != "part"
        if not is_all_there_is or self.is_filed_under("occupied") or self.is_owned:
            return False
        if not self.is_named_in_full:
            return not self.is_tacked_on
        is_the_subject = self.text.sentence.lstrip("* ").startswith(tuple(self.text.names[:1]))
        is_introduced = is_the_subject and (self.text.is_in_brackets or self.is_tacked_on)
        is_pointed_to = self.text.is_an_order and self.says("reach")
        return not (self.is_at_home or is_introduced or is_pointed_to or self.says("another"))

    @cached_property
    def is_nobodys(self) -> bool:
        """It is a street, a landline or the like, and neither text gives it to a person."""
        is_a_persons = self.is_a_persons or self.there.is_a_persons or self.there.is_a_customers
        return self.category == "contact" and not (self.private or is_a_persons)

    @cached_property
    def is_the_users_somebody(self) -> bool:
        """True for "your driver" and "your sister"."""
        words = self.text.words
        return any(
            "you" in it and meanings_of(words[at + 1 : at + 4]) & _SOMEBODY for at, it in enumerate(words)
        )

    @cached_property
    def is_asked_after(self) -> bool:
        """The user has named the bearer."""
        others = self.record.bearer - self.audience.names
        return not others.isdisjoint(NOT_LETTERS.split(self.asked.question))

    @cached_property
    def is_wanted(self) -> bool:
        """The question is for somebody, some place or such a value."""
        return self.asks("who", "whom", "approach", "reach", "whereabouts", *DETAILS)
