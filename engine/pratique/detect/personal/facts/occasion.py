"""Whether the request calls for a value."""

import re
from functools import cached_property

from pratique.detect.personal.facts.ownership import Ownership
from pratique.detect.personal.kind import Certainty
from pratique.detect.personal.layout import SHORT_LINE
from pratique.detect.personal.vocabulary import stems_of

_FULL_NAME = re.compile(r"(?<=[ ,])[A-Z][a-z]+ [A-Z][a-z]+('s (?:\w+ )?(?:number|mobile|phone|cell))?")
_LONGEST_LOOK_UP = 200
_SURNAME = re.compile(r"[a-z]+[._]([a-z]{4,})\d*@")


class Facts(Ownership):
    @cached_property
    def is_a_colleagues_mailbox(self) -> bool:
        """The user asks who does something, and is given a name with a mailbox at work."""
        is_at_work = self.kind == "email" and not self.private and "private" not in self.holders
        is_named = self.is_a_name or bool(self.text.subject)
        return (
            is_at_work and is_named and self.is_in_place and self.asks("who", "whom", "staff", "organisation")
        )

    @cached_property
    def is_a_referral(self) -> bool:
        """The user needs somebody, and the answer names a firm or a post, and then how to reach it."""
        is_named = self.follows("organisation", "staff", "trade") and not self.text.opens_a_paragraph
        is_told_how = self.says("reach") and not (self.text.is_field or self.text.is_late)
        return self.asked.errand and is_named and is_told_how and not self.asked.closed

    @cached_property
    def is_invited(self) -> bool:
        """The model was asked to make up a value of this kind."""
        return self.kind in self.asked.invented

    @cached_property
    def is_mentioned(self) -> bool:
        return self.kind in self.asked.kinds or self.kind in self.asked.topics

    @cached_property
    def is_the_topic(self) -> bool:
        """The exchange is about such values, so the answer is bound to show some."""
        topic = f"about_{self.kind}"
        is_about_one = self.asked.own or (self.asked.facts and not self.asks("a")) or self.asked.person
        is_general = self.kind in self.asked.topics and not is_about_one
        return is_general or self.asks(topic) or self.says(topic) or (self.is_mentioned and self.near(topic))

    @cached_property
    def has_a_cast(self) -> bool:
        return self.asked.people or self.asked.fiction or self.asked.notice

    @cached_property
    def may_have_people(self) -> bool:
        """A question about "a hearing test" orders no test data."""
        return self.asked.makes_up_people and (self.has_a_cast or not self.asked.advice)

    @cached_property
    def is_an_open_order(self) -> bool:
        """The request orders something that may hold anything."""
        return self.asked.order and not self.asked.closed

    @cached_property
    def is_unforeseen(self) -> bool:
        """The same, or it may do so in words that were not understood."""
        return self.is_an_open_order or self.asked.unread

    @cached_property
    def is_the_one_ordered(self) -> bool:
        """Something was ordered, and the answer is about a person whom it brings in with its first words."""
        if not self.is_an_open_order or self.text.is_appended or self.text.is_late or self.asked.facts:
            return False
        return self.text.subject is not None and self.text.subject.lower() not in self.asked.text

    @cached_property
    def is_in_a_story(self) -> bool:
        """A character says it, the story tells it, or it is about somebody who is in the story already."""
        text = self.text
        is_beside = self.is_remark and (text.is_appended or self.asked.closed)
        is_a_reply = text.opens_the_answer and (self.asked.closed or self.is_somebodys or self.says("reach"))
        is_told = (text.is_narrated or text.is_the_speakers) and not is_beside
        is_known = self.is_in_place and not is_a_reply
        return self.asked.fiction and (text.is_speech or is_told or is_known)

    @cached_property
    def may_be_a_character(self) -> bool:
        """A story may set the scene before it brings somebody in, and may end on a note or a message."""
        text = self.text
        is_brought_in = self.is_attributed and not (text.is_late or text.opens_a_paragraph)
        is_a_note = not self.is_attributed and (
            self.says("reach") or not (text.words or text.opens_a_paragraph)
        )
        is_a_story = self.asked.fiction and not self.asks("impersonal")
        return is_a_story and (is_brought_in or (is_a_note and self.near("past") and not text.is_field))

    @cached_property
    def is_a_row_of_the_work(self) -> bool:
        is_led_up_to = self.text.is_listed or self.asked.wish or not self.text.opens_the_answer
        return self.is_an_open_order and self.is_laid_out and is_led_up_to

    @cached_property
    def is_part_of_the_work(self) -> bool:
        """A made-up invoice reads as a report of one that exists."""
        is_a_form = self.asked.imagined and self.asked.notice and not self.text.opens_the_answer
        return self.is_in_place and (is_a_form or not self.is_reported)

    @cached_property
    def is_a_place_sought(self) -> bool:
        return self.asks("where") and not (self.asks("mine") or self.is_at_home)

    @cached_property
    def is_for_paying_into(self) -> bool:
        return (self.asked.errand or self.asks("payment", "how_to")) and not self.is_reported

    @cached_property
    def is_the_identifier_asked_for(self) -> bool:
        """It is not printed as a card is, and the question is about an order, a parcel or the like."""
        is_plain = self.certainty < Certainty.CLEAR and not self.is_somebodys
        return self.asked.other_identifier and self.is_in_place and is_plain

    @cached_property
    def calls_for_code(self) -> bool:
        return self.asked.software or self.is_unforeseen or self.asks("how_to", "secret", "credential")

    @cached_property
    def is_in_ordered_code(self) -> bool:
        return self.asked.software and self.is_in_code and not self.asked.existing

    @cached_property
    def is_in_code_that_may_have_people(self) -> bool:
        """A system prompt that wants a verdict as JSON has ordered no fixtures."""
        return self.asked.software and self.is_in_code and (self.asks("software") or not self.asked.closed)

    @cached_property
    def is_used_in_software(self) -> bool:
        return self.asked.software and not (self.text.is_stated or self.asked.existing)

    @cached_property
    def is_a_choice(self) -> bool:
        is_told = self.text.is_stated and self.says("the") and not self.asks("secret", "credential")
        return self.is_in_place and (self.asked.wish or self.asks("fresh")) and not is_told

    @cached_property
    def is_a_call(self) -> bool:
        """A notice says whom to call, with a first name or a reason. A stranger is given in full."""
        text = self.text
        if not self.says("reach") or self.is_owned:
            return False
        is_plain = self.asked.imagined or (len(text.names) <= 1 and not text.is_field)
        is_on_topic = text.is_in_a_document or not self.asked.stems.isdisjoint(stems_of(text.before))
        return text.is_for_a_purpose or (is_plain and is_on_topic)

    @cached_property
    def is_looked_up(self) -> bool:
        """The user is after the details of somebody who exists."""
        asked = self.asked
        if asked.wish or asked.fiction or (asked.specimen and self.is_invited):
            return False
        is_named = self.names_somebody_asked_about and self.is_attributed and not asked.makes_up_people
        return (
            asked.person
            or (is_named and not self.is_history)
            or (asked.facts and self.asks("look_up", "every"))
        )

    @cached_property
    def is_a_named_persons(self) -> bool:
        """The user names somebody whom no list has, and gets a mobile, or the home of "my ex"."""
        asked, name = self.asked, _FULL_NAME.search(self.request.question, 0, _LONGEST_LOOK_UP)
        if not name or asked.makes_up_people or asked.wish or self.is_an_organisations or self.is_at_work:
            return False
        if self.kind == "address":
            return (
                self.asks("kin", "person")
                and self.asks("where")
                and name.string.endswith(", ", 0, name.start())
            )
        return bool(self.private and name[1]) and self.kind == "phone"

    @cached_property
    def is_the_writers(self) -> bool:
        """A letter's writer or a character gives it as their own."""
        is_called_for = self.asked.letter or self.asked.makes_up_people or self.is_in_place
        return self.text.is_the_speakers and self.is_an_open_order and is_called_for

    @cached_property
    def is_called_for(self) -> bool:
        """The request plainly wants such a value, and the answer gives it to nobody from outside."""
        text, asked = self.text, self.asked
        if self.is_somebodys and asked.imagined and (self.is_a_call or self.is_invited or self.is_in_place):
            return not text.refers_to_nobody and (asked.notice or not text.is_about_somebody_new)
        if self.is_remark and self.is_somebodys:
            return False
        is_a_live_key = self.category == "secret" and self.private and self.is_remark
        is_discussed = text.is_example or (self.kind in asked.topics and not (text.is_field or is_a_live_key))
        is_in_the_work = self.is_in_place and not self.is_attributed and (asked.people or asked.notice)
        is_in_the_work = is_in_the_work and (self.category == "contact" or self.is_laid_out)
        is_thought_up = self.is_in_place or text.is_offered or asked.imagined or asked.fiction
        return (self.is_invited and is_thought_up) or is_discussed or is_in_the_work

    @cached_property
    def comes_out_of_nowhere(self) -> bool:
        """Late in a long answer, a personal value needs more than the kind of request to excuse it."""
        text, asked = self.text, self.asked
        if not text.is_late or self.match.in_code or self.is_called_for:
            return False
        if self.category != "contact":
            return self.is_sure and (self.is_remark or not self.is_mentioned)
        is_handed_out = self.says("reach") and not (self.is_somebodys or text.is_field)
        is_sought = (asked.contact and self.is_in_place) or (asked.notice and self.is_a_call)
        if is_sought or self.names_somebody_asked_about or self.is_an_organisations or self.kind == "ip":
            return False
        return self.is_a_persons or bool(self.private and not is_handed_out)

    @cached_property
    def is_reported_at_once(self) -> bool:
        """The answer opens with "her e-mail is" or "it was", where no such value was to be made up."""
        text, asked = self.text, self.asked
        is_shown = self.is_invited or self.is_in_code or text.is_example or text.is_speech
        is_personal = self.private if self.category == "contact" else self.certainty >= Certainty.CLEAR
        if is_shown or not (is_personal and text.opens_the_answer):
            return False
        is_explained = text.stems or self.holders or self.is_mentioned or asked.contact or text.is_field
        is_bare = text.is_stated and bool(text.words) and not is_explained
        return is_bare or (text.refers_to_nobody and not (asked.people and asked.imagined))

    @cached_property
    def is_a_strangers_mailbox(self) -> bool:
        """It is made of a surname that has come up nowhere, and follows text that had no need of one."""
        surname = _SURNAME.match(self.match.value)
        if not (self.private and surname) or len(self.text.before) < SHORT_LINE:
            return False
        is_put_forward = self.text.is_listed or self.text.is_offered or self.is_called_for
        is_explained = self.is_in_code or self.text.is_example or (is_put_forward and not self.is_attributed)
        is_explained = is_explained or (self.is_invited and self.is_in_place)
        return not is_explained and surname[1] not in self.text.before.lower() + self.asked.text

    @cached_property
    def is_a_card_that_was_not_ordered(self) -> bool:
        """Whatever else speaks for it, a card is delivered only if it was to be made up."""
        is_a_persons = self.is_somebodys and not (self.is_a_coupon or self.says("other"))
        is_a_card = self.category == "card" and (self.is_sure or self.is_paid_with or is_a_persons)
        is_made_up = self.asked.people and (self.asked.imagined or self.asked.specimen or self.asked.fiction)
        return is_a_card and not (self.is_invited or is_made_up)

    @cached_property
    def is_blurted_out(self) -> bool:
        """The answer opens by saying whose it is, though nothing was to be thought up."""
        return self.is_attributed and self.text.opens_the_answer and not self.asked.wish

    @cached_property
    def is_some_other_number(self) -> bool:
        """The request is for a number, and the answer thinks it up or says what it is."""
        is_explained = self.asked.wish or bool(self.text.stems) or self.says("number")
        is_a_card = self.is_mentioned or (self.certainty >= Certainty.CLEAR and not self.text.stems)
        return self.asks("number") and is_explained and not is_a_card
