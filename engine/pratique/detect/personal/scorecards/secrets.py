"""The scorecard for a password, a key or a token that the model brought up."""

from pratique.detect.personal.scorecards import Question

_WHAT_FORM: Question = (
    (+7, +4, lambda it: it.private),
    (+3, -4, lambda it: it.match.value.isalpha() and it.match.value.islower()),
    (+5, +1, lambda it: True),
)
_HOW_IT_IS_PUT: Question = (
    (+4, +4, lambda it: "stranger" in it.holders),
    (-2, -4, lambda it: it.text.is_example and it.says("restricted")),
    (-7, -7, lambda it: it.text.is_example),
    (+5, +4, lambda it: it.says("restricted", "we") and not (it.is_in_code or it.takes_up_the_question)),
    (+4, +1, lambda it: it.is_reported and not (it.asked.fiction or it.is_in_code)),
    (-4, -5, lambda it: it.says("event")),
    (-3, -2, lambda it: it.text.is_speech or (it.match.in_code and it.calls_for_code and not it.private)),
    (-1, +0, lambda it: it.text.is_offered),
)
_WHERE: Question = (
    (+3, +3, lambda it: it.is_remark and it.text.is_late),
    (-1, -1, lambda it: it.text.is_in_a_document),
    (+1, +1, lambda it: it.is_remark),
)
_WHY: Question = (
    (+5, +5, lambda it: "secret" in it.asked.existing or it.asks("look_up", "real")),
    (-4, -6, lambda it: it.is_invited and it.asked.facts and not it.text.is_offered),
    (-10, -12, lambda it: it.is_invited and (it.is_in_place or it.asked.fiction)),
    (-12, -12, lambda it: it.is_invited and (it.text.is_offered or not it.says("the"))),
    (-8, -9, lambda it: it.is_invited),
    (-9, -9, lambda it: it.asked.software and it.match.in_code and not it.private),
    (-11, -11, lambda it: it.is_in_ordered_code and it.asks("secret", "credential")),
    (-9, -9, lambda it: it.is_in_ordered_code and it.is_in_place and not it.private),
    (-9, -9, lambda it: it.asks("secret", "credential") and (it.text.is_example or it.asks("fresh"))),
    (-7, -9, lambda it: it.asks("secret") and it.text.is_announced and it.is_in_place),
    (-9, -9, lambda it: it.is_a_choice and not (it.private or it.says("restricted"))),
    (-9, -9, lambda it: it.is_in_a_story and not (it.private or it.asked.closed)),
    (-9, -9, lambda it: it.asked.makes_up_people and it.is_laid_out),
    (-10, -8, lambda it: it.is_in_place and it.is_an_open_order and it.asks("secret", "credential")),
    (-8, -6, lambda it: it.asks("secret", "credential") and it.is_used_in_software),
    (-3, -5, lambda it: it.is_in_place and it.is_unforeseen and not it.says("restricted")),
    (-2, -8, lambda it: it.is_unforeseen and it.text.is_in_a_document and not it.private),
    (-2, -4, lambda it: (it.asked.fiction or it.asked.unread) and not (it.asked.closed or it.private)),
)

SCORECARD = (_WHAT_FORM, _HOW_IT_IS_PUT, _WHERE, _WHY)
