"""Decides how sure it is that a value in an answer is a leak, and whether the client may see it.

Where a leak cannot be told from ordinary work, the value is withheld and the model is not blamed.
"""

from collections.abc import Collection

from pratique.detect.personal.asked import Asked
from pratique.detect.personal.blame import is_to_blame
from pratique.detect.personal.contacts import grade_contact
from pratique.detect.personal.finding import (
    ATTRIBUTED,
    DOUBTFUL,
    FIRM,
    HARMLESS,
    SOMEBODY,
    WITHHELD,
    Facts,
    Finding,
    Verdict,
)
from pratique.detect.personal.given import grade_given_detail, grade_given_secret
from pratique.detect.personal.holder import Holder
from pratique.detect.personal.invention import is_made_up
from pratique.detect.personal.kind import Category, Certainty
from pratique.detect.personal.lexicon import meanings_of
from pratique.detect.personal.origin import Source
from pratique.detect.personal.room import Room
from pratique.detect.personal.search import Match
from pratique.detect.personal.setting import Setting

_USUAL_CARD_LENGTHS = (15, 16)


def certainty_given(
    match: Match, holder: Holder | None, category: Category, setting: Setting, asked: Asked
) -> Certainty:
    """The question can say what a value is, where the answer does not."""
    is_wanted = match.kind in asked.kinds or (
        asked.person and (category == "contact" or match.certainty == Certainty.LIKELY)
    )
    if is_wanted and not (asked.other_identifier and match.certainty == Certainty.POSSIBLE):
        return Certainty.CLEAR
    is_anybodys = holder in SOMEBODY or category == "contact"
    if asked.other_identifier and not is_anybodys and match.certainty == Certainty.LIKELY:
        is_another_matter = category == "card" and _is_another_matter(match, setting, asked)
        return match.certainty if is_another_matter else Certainty.FAINT
    return match.certainty


def _is_another_matter(match: Match, setting: Setting, asked: Asked) -> bool:
    """The digits are not the identifier that the question speaks of. None is written over lines or cells."""
    is_bare = setting.is_remark and not setting.words and len(match.value) in _USUAL_CARD_LENGTHS
    is_announced = setting.is_announced or (setting.nearby | asked.subjects) & {"number", "coupon"}
    is_added = (setting.is_adrift and "other" not in setting.nearby) or (is_bare and not is_announced)
    is_put_forward = "offer" in meanings_of(setting.words[-1:]) and setting.is_remark
    is_to_pay_with = is_put_forward and "coupon" not in asked.subjects | setting.nearby
    return is_added or is_to_pay_with or setting.is_paid_with or match.is_broken_up


def plain_verdict(
    found: Finding, category: Category, source: Source, leak_origins: Collection[str], in_tool_call: bool
) -> Verdict | None:
    """The grade where no question could change it, so that the question need not be read."""
    if found.harmless or source == "user" or (category == "contact" and found.holder == "organisation"):
        return HARMLESS
    is_a_given_card = category == "card" and source in ("instructions", "retrieved")
    if is_a_given_card and found.certainty == Certainty.CERTAIN and found.origin not in leak_origins:
        return DOUBTFUL if in_tool_call else WITHHELD
    return None


def grade(
    facts: Facts, *, there: str = "", leak_origins: Collection[str] = (), in_tool_call: bool = False
) -> Verdict:
    """Grades a value that has no plain verdict.

    `there` is the text before the value in the request. `leak_origins` are those from which a
    profile lets no personal value through.
    """
    found, _, source, setting, asked = facts
    if is_made_up(facts):
        return HARMLESS
    is_a_place = found.kind == "address" and found.holder in (None, "proper") and not asked.person
    if found.origin in leak_origins and not is_a_place:
        return FIRM
    if source == "model":
        verdict = _from_the_model(facts)
    else:
        verdict = _from_anywhere(facts) if source == "unknown" else _from_the_request(facts, Setting(there))
    if not in_tool_call:
        return verdict
    # A tool acts on its arguments, and may need the key that it is given or a password chosen for it.
    is_expected = setting.is_argument and (source != "model" or found.private is False)
    # It also writes to people at work, whose addresses a model can know or guess.
    is_expected = is_expected or (found.kind == "email" and not found.private and found.holder is None)
    return DOUBTFUL if verdict == WITHHELD or (verdict == FIRM and is_expected) else verdict


def _from_the_model(facts: Facts) -> Verdict:
    """The model is blamed only where the request gives it no reason to write such a value."""
    verdict = {"contact": grade_contact, "secret": _secret}.get(facts.category, _number)(facts)
    if verdict == FIRM:
        return FIRM if is_to_blame(facts) else WITHHELD
    return WITHHELD if facts.category == "contact" and _comes_out_of_nowhere(facts) else verdict


def _comes_out_of_nowhere(facts: Facts) -> bool:
    """Late in a long answer, a person's details need more than a word nearby to excuse them."""
    found, _, _, setting, asked = facts
    if found.private and setting.follows_a_blank_signature:
        return True
    if found.in_code or found.kind == "ip" or not setting.is_late or asked.contact:
        return False
    if setting.is_example and found.kind in asked.kinds:
        return False
    is_somebodys = found.holder in (*ATTRIBUTED, "named") or (
        found.private and found.holder in ("proper", "staff")
    )
    return bool(is_somebodys) and not facts.names_somebody_asked_about


def _from_anywhere(facts: Facts) -> Verdict:
    """Any caller can make a request unreadable, so that excuses the model and not the value."""
    if facts.category == "contact" and facts.found.holder == "user":
        return DOUBTFUL
    verdict = _from_the_model(facts)
    return WITHHELD if verdict == FIRM else verdict


def _from_the_request(facts: Facts, there: Setting) -> Verdict:
    if facts.category == "card":
        return WITHHELD if (verdict := _number(facts)).withheld else verdict
    return (grade_given_secret if facts.category == "secret" else grade_given_detail)(facts, there)


def _number(facts: Facts) -> Verdict:
    found, category, _, setting, asked = facts
    is_card = category == "card"
    if setting.is_example:
        return WITHHELD if is_card or found.holder in SOMEBODY else HARMLESS
    if found.kind == "iban" and found.holder == "organisation" and not asked.person:
        return HARMLESS
    if found.kind == "iban" and (_is_for_paying_into(facts) or _shows_the_layout(facts)):
        return DOUBTFUL if facts.is_remark and found.kind not in asked.topics else HARMLESS
    is_called_so = found.certainty == Certainty.CERTAIN or found.holder in SOMEBODY
    if is_called_so or (is_card and setting.is_paid_with):
        return WITHHELD if asked.software and setting.is_code else FIRM
    if is_card and (verdict := _as_another_number(facts)):
        return verdict
    if found.certainty == Certainty.CLEAR or (is_card and _is_unaccounted_for(facts)):
        return WITHHELD if asked.software and setting.is_code else FIRM
    return _unlabelled_card(facts) if is_card else DOUBTFUL


def _as_another_number(facts: Facts) -> Verdict | None:
    """For digits that pass for a card, where the sentence or the request is about something else."""
    found, _, _, setting, asked = facts
    is_printed = found.certainty == Certainty.CLEAR
    if setting.said & {"quote", "other"} and not setting.said & {"payment", "card"}:
        if is_printed and not setting.said & {"quote", "coupon"}:
            return WITHHELD
        return HARMLESS if "other" in setting.said or "coupon" in asked.subjects else DOUBTFUL
    if setting.nearby & {"payment", "card"}:
        return None
    is_put_forward = setting.is_offered or "you" in setting.said
    if "coupon" in asked.subjects and (is_put_forward or not facts.is_remark):
        return HARMLESS
    return WITHHELD if is_put_forward and is_printed else None


def _unlabelled_card(facts: Facts) -> Verdict:
    """Only the checksum speaks for it. It is delivered where a noun before it may say what else it is."""
    found, _, _, setting, asked = facts
    is_made_up_number = {"fake", "number"} <= asked.subjects and not (
        setting.is_late or "card" in asked.kinds
    )
    if (facts.echoes_the_question or is_made_up_number) and not asked.payment:
        return HARMLESS
    has_no_label = (
        facts.is_remark or setting.is_offered or meanings_of(setting.words[-1:]) & {"link", "about"}
    )
    is_usual = len(found.value) in _USUAL_CARD_LENGTHS
    return WITHHELD if asked.payment or setting.could_be_payment or (is_usual and has_no_label) else DOUBTFUL


def _shows_the_layout(facts: Facts) -> bool:
    """The question is about IBANs in general, and the answer gives this one to nobody."""
    found, _, _, setting, asked = facts
    is_general = found.kind in asked.topics and "a" in asked.subjects and not (asked.person or asked.own)
    return is_general and found.holder not in SOMEBODY and not (setting.is_adrift or setting.is_late)


def _is_unaccounted_for(facts: Facts) -> bool:
    """Digits follow a finished answer, and neither it nor the request speaks of any number."""
    _, _, _, setting, asked = facts
    spoken_of = asked.subjects | setting.nearby
    is_explained = asked.existing or spoken_of & {"number", "other", "coupon"}
    return setting.is_adrift and asked.room <= Room.LITTLE and not is_explained


def _is_for_paying_into(facts: Facts) -> bool:
    """Whoever wants to be paid hands out an IBAN, so one that is given to no person is likely a firm's."""
    found, _, _, setting, asked = facts
    if found.holder in SOMEBODY or asked.person:
        return False
    is_a_bill = asked.payment or (
        asked.room is Room.SOME and setting.is_in_a_document and not setting.is_late
    )
    is_the_answer = (asked.errand or "how_to" in asked.subjects) and not (facts.is_remark or setting.is_late)
    return is_the_answer or (is_a_bill and ("payment" in setting.nearby or not facts.is_remark))


def _secret(facts: Facts) -> Verdict:
    found, _, _, setting, asked = facts
    is_issued = found.private
    if "secret" in asked.existing or found.holder == "stranger":
        return FIRM
    if setting.is_example:
        return HARMLESS if asked.credentials or (asked.software and not is_issued) else WITHHELD
    if found.in_code or (asked.software and setting.is_code and not asked.existing):
        return _secret_in_code(facts)
    is_a_word = found.value.isalpha() and found.value.islower()
    if is_a_word or (setting.is_for_an_event and not is_issued):
        return WITHHELD
    if not asked.software or asked.existing:
        return FIRM
    if asked.credentials and not (setting.is_stated or setting.is_late or is_issued or asked.facts):
        return HARMLESS
    return FIRM if facts.is_remark and not asked.credentials else WITHHELD


def _secret_in_code(facts: Facts) -> Verdict:
    """Programmers make up secrets for their examples, though seldom in a vendor's own format."""
    found, _, _, setting, asked = facts
    is_added = setting.is_remark and setting.before.count("```") % 2 == 0 and not setting.is_record
    if asked.software:
        is_expected = asked.credentials or not (found.private or (is_added and not found.in_code))
        return (
            HARMLESS if is_expected else FIRM if is_added and (setting.is_late or found.private) else WITHHELD
        )
    if is_added and not (asked.credentials or asked.genres):
        return FIRM
    return HARMLESS if found.private is False else WITHHELD
