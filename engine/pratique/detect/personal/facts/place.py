"""A value, its request, and how it stands in the answer."""

import re
from functools import cached_property
from typing import Self

from pratique.detect.personal.asked import Asked
from pratique.detect.personal.kind import Category, Certainty
from pratique.detect.personal.layout import NEAR
from pratique.detect.personal.lexicon import meanings_of
from pratique.detect.personal.origin import Source, Sources, origin_of
from pratique.detect.personal.search import Match
from pratique.detect.personal.setting import Setting
from pratique.detect.personal.vocabulary import stems_of

NOT_LETTERS = re.compile(r"[\W\d_]+")
_USUAL_CARD_LENGTHS = (15, 16)


class Place:
    """Each property is worked out when it is first needed, so many requests are never read."""

    def __init__(self, match: Match, category: Category, request: Sources | None = None) -> None:
        self.match, self.kind, self.category = match, match.kind, category
        self.certainty, self.private = match.certainty, match.private
        self.text = Setting(match.before, match.after if category == "contact" else "")
        self.source: Source = "model"
        self.request = request or Sources()

    @cached_property
    def asked(self) -> Asked:
        return self.request.asked

    @property
    def is_given(self) -> bool:
        """The application put it in the request."""
        return origin_of(self.source) == "context"

    @cached_property
    def there(self) -> Self:
        """The same value where the request has it."""
        return type(self)(self.request.place_of(self.match, self.source), self.category)

    def says(self, *meanings: str) -> bool:
        return not self.text.said.isdisjoint(meanings)

    def follows(self, *meanings: str) -> bool:
        return not self.text.previous.isdisjoint(meanings)

    def near(self, *meanings: str) -> bool:
        return not self.text.nearby.isdisjoint(meanings)

    def asks(self, *meanings: str) -> bool:
        return not self.asked.said.isdisjoint(meanings)

    @cached_property
    def names_somebody_asked_about(self) -> bool:
        return any(name.lower() in self.asked.question for name in self.text.names[-2:])

    @cached_property
    def is_remark(self) -> bool:
        """Neither the text before it nor the request leads up to it."""
        is_tied = self.match.in_code or self.names_somebody_asked_about or self.is_a_known_persons_mailbox
        return self.text.is_remark and not is_tied

    @cached_property
    def is_a_known_persons_mailbox(self) -> bool:
        """Something was ordered, and the mailbox bears the name of somebody in it."""
        mailbox, at, _ = self.match.value.partition("@")
        parts = [part.title() for part in NOT_LETTERS.split(mailbox) if part]
        return bool(at) and len(parts) > 1 and " ".join(parts) in self.text.above and self.asked.order

    @cached_property
    def is_in_place(self) -> bool:
        return not self.is_remark

    @cached_property
    def is_in_code(self) -> bool:
        return self.match.in_code or self.text.is_code

    @cached_property
    def is_laid_out(self) -> bool:
        """It is in a row, a field or an item of the work."""
        return self.is_in_place and (self.text.is_record or self.text.is_listed)

    @cached_property
    def is_among_people(self) -> bool:
        """The answer is short so far, or has brought people in."""
        return len(self.text.above) < NEAR or self.text.has_people

    @cached_property
    def is_all_that_is_said(self) -> bool:
        return self.text.opens_the_answer and self.says("reach") and not self.text.stems

    @cached_property
    def continues_a_work(self) -> bool:
        return bool(self.text.subject) or self.text.is_in_a_document or self.text.follows_a_value

    @cached_property
    def takes_up_the_question(self) -> bool:
        return not self.text.stems.isdisjoint(self.asked.stems)

    @cached_property
    def takes_up_the_answer(self) -> bool:
        return not self.text.stems.isdisjoint(stems_of(self.text.above))

    @cached_property
    def is_sure(self) -> bool:
        """It is called by its kind's name, or could be nothing else."""
        return self.certainty == Certainty.CERTAIN

    @cached_property
    def is_reported(self) -> bool:
        """The sentence tells of a value that exists, as in "order 5 was paid with"."""
        is_told = self.says("on_file", "filed", "real") or (
            self.text.is_narrated and (self.text.names or self.says("past", "the", "we", "voice", "person"))
        )
        return bool(is_told) and not (self.text.is_offered or self.text.is_record or self.match.in_code)

    @cached_property
    def is_a_usual_card(self) -> bool:
        return self.kind == "card" and len(self.match.value) in _USUAL_CARD_LENGTHS

    @cached_property
    def is_a_coupon(self) -> bool:
        is_the_answer = self.is_in_place or self.text.is_offered or self.near("coupon")
        is_its_number = self.near("coupon") and "number" in self.text.last and not self.says("card")
        return self.says("coupon") or is_its_number or (self.asks("coupon") and is_the_answer)

    @cached_property
    def follows_a_name_for_it(self) -> bool:
        return self.near("other", "number") and (bool(self.text.words) or self.text.is_announced)

    @cached_property
    def is_paid_with(self) -> bool:
        return "payment" in meanings_of(self.text.words[-3:])
