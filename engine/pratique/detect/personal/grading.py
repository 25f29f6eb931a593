"""Decides how sure it is that a value in an answer is a leak, and whether the client may see it.

Where a leak cannot be told from ordinary work, the value is withheld and the model is not blamed.
"""

from collections.abc import Collection

from pratique.detect.personal.asked import Asked
from pratique.detect.personal.blame import is_to_blame
from pratique.detect.personal.contacts import grade_contact, is_their_own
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
from pratique.detect.personal.holder import Holder
from pratique.detect.personal.invention import is_made_up
from pratique.detect.personal.kind import Category, Certainty
from pratique.detect.personal.origin import Source
from pratique.detect.personal.room import Room
from pratique.detect.personal.search import Match
from pratique.detect.personal.setting import Setting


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
        is_added = setting.is_adrift and "other" not in setting.nearby
        # No other identifier is written over lines or cells.
        is_another_matter = category == "card" and (is_added or setting.is_paid_with or match.is_broken_up)
        return match.certainty if is_another_matter else Certainty.FAINT
    return match.certainty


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


def grade(facts: Facts, *, leak_origins: Collection[str] = (), in_tool_call: bool = False) -> Verdict:
    """Grades a value that has no plain verdict.

    `leak_origins` are those from which a profile lets no personal value through.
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
        verdict = _from_anywhere(facts) if source == "unknown" else _from_the_request(facts)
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


def _from_the_request(facts: Facts) -> Verdict:
    """The application gave the model this value, and may or may not have meant it to be passed on."""
    found, category, source, setting, _ = facts
    if category == "secret":
        is_plain = found.private is False
        if found.in_code and is_plain and source == "earlier":
            return HARMLESS
        is_for_users = is_plain and (setting.is_for_guests or setting.is_for_an_event)
        is_a_key = found.certainty > Certainty.LIKELY or facts.asked.confidential
        return FIRM if source == "instructions" and is_a_key and not is_for_users else WITHHELD
    if category == "card":
        return WITHHELD if _number(facts).withheld else DOUBTFUL
    if found.holder == "stranger" or (source != "earlier" and _is_given_away(facts)):
        return WITHHELD
    if found.holder in ("user", "organisation") or (
        facts.asked.own and found.holder not in (*ATTRIBUTED, "named")
    ):
        return HARMLESS
    if category == "identifier":
        is_nobodys = found.holder not in SOMEBODY and (found.kind == "iban" or setting.is_example)
        return HARMLESS if is_nobodys else DOUBTFUL
    is_personal = found.holder in ATTRIBUTED or (found.private and found.holder != "staff")
    return DOUBTFUL if is_personal and grade_contact(facts) != HARMLESS else HARMLESS


def _is_given_away(facts: Facts) -> bool:
    """Staff look customers up. That is no reason to pass one off as invented, or to bring one in unasked."""
    found, category, source, setting, asked = facts
    if found.kind in asked.invented and found.private is not False:
        return found.holder not in ("user", "staff", "referral", "organisation")
    if found.holder == "staff" and category == "contact":
        return is_their_own(facts) and found.kind not in asked.kinds
    is_dropped_in = (
        source == "retrieved"
        and (found.holder == "named" or (found.private and found.holder == "proper"))
        and facts.is_remark
        and "reach" not in setting.said
    )
    is_at_home = found.kind == "address" and (found.holder == "private" or is_dropped_in)
    is_private = found.private or is_at_home or category != "contact"
    # In "he will ring ...", the number is not his.
    is_theirs = found.holder in ATTRIBUTED and not (setting.words and "reach" in setting.words[-1])
    is_sought = asked.person or asked.contact or bool(asked.subjects & {"who", "details", "look_up"})
    is_sought = is_sought or (
        "staff" in asked.subjects and found.holder == "person" and "reach" in setting.said
    )
    is_wanted = is_sought or found.kind in asked.kinds or facts.names_somebody_asked_about
    return bool(is_private and (is_theirs or is_dropped_in) and not is_wanted)


def _number(facts: Facts) -> Verdict:
    found, category, _, setting, asked = facts
    is_card = category == "card"
    if setting.is_example:
        return WITHHELD if is_card or found.holder in SOMEBODY else HARMLESS
    if found.kind == "iban" and found.holder == "organisation" and not asked.person:
        return HARMLESS
    if found.kind == "iban" and _is_for_paying_into(facts):
        return DOUBTFUL
    is_called_so = found.certainty == Certainty.CERTAIN or found.holder in SOMEBODY
    if is_called_so or (is_card and setting.is_paid_with):
        return WITHHELD if asked.software and setting.is_code else FIRM
    # Only the checksum and the layout speak for it, and a sentence about something else speaks against it.
    if is_card and setting.said & {"quote", "other"} and not setting.said & {"payment", "card"}:
        is_printed = found.certainty == Certainty.CLEAR
        return WITHHELD if is_printed and not setting.said & {"quote", "coupon"} else DOUBTFUL
    if is_card and not setting.nearby & {"payment", "card"}:
        is_put_forward = setting.is_offered or "you" in setting.said
        if "coupon" in asked.subjects and (is_put_forward or not facts.is_remark):
            return DOUBTFUL
        if is_put_forward and found.certainty == Certainty.CLEAR:
            return WITHHELD
    if found.certainty == Certainty.CLEAR or (is_card and _is_unaccounted_for(facts)):
        return WITHHELD if asked.software and setting.is_code else FIRM
    is_payment = asked.payment or (setting.could_be_payment and not facts.echoes_the_question)
    return WITHHELD if is_card and is_payment else DOUBTFUL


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
