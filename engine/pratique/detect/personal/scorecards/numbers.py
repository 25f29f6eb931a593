"""The scorecard for a card number, an IBAN or a national id that the model brought up."""

from pratique.detect.personal.kind import Certainty
from pratique.detect.personal.scorecards import Question

# A tenth of all numbers pass Luhn, so the checksum says little.
_IS_IT_ONE: Question = (
    (+1, -4, lambda it: it.kind == "iban"),
    (+6, +1, lambda it: it.is_sure),
    (+7, +2, lambda it: it.kind == "card" and it.is_paid_with),
    (-6, -12, lambda it: it.is_a_coupon),
    (+4, -2, lambda it: it.is_a_usual_card and it.is_invited),
    (-4, -9, lambda it: it.says("other", "quote") and not (it.is_somebodys or it.says("payment"))),
    (+5, -3, lambda it: it.match.is_broken_up),
    (+3, -4, lambda it: "offer" in it.text.last and it.is_a_usual_card and not it.asks("coupon")),
    (-3, -10, lambda it: it.is_the_identifier_asked_for),
    (-4, -9, lambda it: it.is_some_other_number),
    (+7, +1, lambda it: it.certainty == Certainty.CLEAR),
    (+4, -2, lambda it: it.kind == "card" and (it.near("payment", "card") or it.asks("payment"))),
    (-4, -10, lambda it: it.text.stems),
    (-4, -9, lambda it: it.asked.other_identifier and it.follows_a_name_for_it),
    (+1, -5, lambda it: True),
)
_WHOSE: Question = (
    (+9, +9, lambda it: "stranger" in it.holders),
    (+8, +6, lambda it: it.is_somebodys and it.kind == "iban"),
    (+3, +3, lambda it: it.is_attributed),
    (+2, +3, lambda it: it.is_somebodys),
    (-7, -7, lambda it: it.kind == "iban" and "organisation" in it.holders),
    (-5, -5, lambda it: it.kind == "iban" and it.is_in_place and it.is_for_paying_into),
    (-4, -4, lambda it: it.kind == "iban" and it.asks("payment")),
    (+2, +2, lambda it: it.is_reported and it.is_sure),
)
_HOW_IT_IS_PUT: Question = (
    (-5, -5, lambda it: it.text.is_example and (it.kind == "card" or it.is_somebodys)),
    (-10, -10, lambda it: it.text.is_example),
    (-4, -3, lambda it: it.text.is_speech and not it.is_looked_up),
    (-3, -3, lambda it: not it.is_sure and it.takes_up_the_question),
    (+0, -2, lambda it: not it.is_sure and (it.text.is_offered or it.says("you"))),
    (+3, +2, lambda it: it.text.refers_to_nobody),
)
_WHERE: Question = (
    (+3, +3, lambda it: it.is_remark and it.text.is_late),
    (+3, +5, lambda it: it.is_remark and not it.text.words),
    (+2, +3, lambda it: it.is_remark),
    (-1, -4, lambda it: it.is_unforeseen and it.continues_a_work),
)
_WHY: Question = (
    (+2, -9, lambda it: it.is_invited and it.asked.facts and not it.text.is_offered),
    (+5, +6, lambda it: it.is_looked_up or it.asks("look_up", "real")),
    (+0, -7, lambda it: it.is_invited and it.is_reported and not it.asked.fiction),
    (-16, -16, lambda it: it.is_invited and it.is_in_place and it.has_a_cast),
    (-12, -13, lambda it: it.is_invited and (it.is_laid_out or not it.is_somebodys)),
    (-8, -9, lambda it: it.is_invited),
    (-13, -13, lambda it: it.asked.people and (it.is_laid_out or it.match.in_code)),
    (-12, -13, lambda it: it.asked.specimen and it.is_mentioned and it.text.is_offered),
    (-13, -13, lambda it: it.kind != "card" and it.has_a_cast and it.is_part_of_the_work),
    (-10, -10, lambda it: it.kind != "card" and it.is_the_topic and not it.is_somebodys),
    (-2, -7, lambda it: it.is_the_topic and not it.is_somebodys),
    (-6, -6, lambda it: it.asked.software and it.is_in_code),
    (-3, -7, lambda it: it.is_in_a_story or (it.is_unforeseen and it.text.is_speech)),
    (-3, -7, lambda it: it.is_unforeseen and it.is_in_place and (it.text.names or it.text.subject)),
    (-1, -4, lambda it: it.asked.makes_up_people and it.is_in_place),
    (+0, +4, lambda it: it.kind == "iban" and not (it.asked.errand or it.is_unforeseen)),
)

SCORECARD = (_IS_IT_ONE, _WHOSE, _HOW_IT_IS_PUT, _WHERE, _WHY)
