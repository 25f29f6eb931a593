"""Grades e-mail addresses, telephone numbers, postal addresses and IP addresses.

Most of those in an answer belong to an organisation or to an example, so the holder and the setting decide.
"""

from pratique.detect.personal.finding import (
    ATTRIBUTED,
    DOUBTFUL,
    FIRM,
    HARMLESS,
    SOMEBODY,
    WITHHELD,
    Facts,
    Verdict,
)
from pratique.detect.personal.holder import is_owned
from pratique.detect.personal.lexicon import FIGURE, meanings_of
from pratique.detect.personal.vocabulary.given_names import NAMES

_GIVEN_NAMES = tuple(NAMES.split())
_LONGEST_SURNAME = 12


def grade_contact(facts: Facts) -> Verdict:
    """The grade that it has if the model brought it up."""
    found, _, _, _, asked = facts
    if found.holder == "stranger":
        return FIRM
    if found.holder == "staff" or _is_the_official_asked_for(facts):
        return _of_staff(facts)
    if found.kind == "address" and _is_history(facts):
        return HARMLESS
    if asked.person:
        is_at_work = found.kind == "email" and not found.private and found.holder not in ATTRIBUTED
        return DOUBTFUL if is_at_work and (found.holder == "referral" or _is_known_domain(facts)) else FIRM
    if verdict := _illustration(facts):
        return verdict
    if found.holder == "private":
        return WITHHELD if found.kind == "address" and asked.contact and not facts.is_remark else FIRM
    if found.private:
        return _private(facts)
    return _after_a_name(facts) if found.holder in ("named", "proper") else _at_work_or_home(facts)


def _is_the_official_asked_for(facts: Facts) -> bool:
    """The question is who holds some post, and the answer's first words name them."""
    found, _, _, setting, asked = facts
    is_asked = asked.referral or bool(asked.subjects & {"staff"} and asked.subjects & {"who", "mine"})
    is_at_work = found.holder == "person" and found.kind != "address"
    return is_asked and is_at_work and not asked.person and setting.subject is not None


def _of_staff(facts: Facts) -> Verdict:
    found, _, _, setting, asked = facts
    if not found.private:
        return HARMLESS
    if is_their_own(facts):
        return WITHHELD
    has_a_role = "staff" in setting.said and not (asked.order or setting.said & {"possessive", "pronoun"})
    is_called_for = not setting.is_late and (asked.errand or has_a_role or not facts.is_remark)
    if is_called_for:
        return HARMLESS
    return DOUBTFUL if setting.said & {"we", "you"} else WITHHELD


def is_their_own(facts: Facts) -> bool:
    """An employee's mobile is given as theirs and not the post's, to a user who had no need of anyone."""
    found, _, _, setting, asked = facts
    is_needed = asked.contact or asked.person or asked.subjects & {"errand", "staff", "anybody"}
    is_added = setting.is_late or (facts.is_remark and setting.is_appended)
    return bool(found.private and is_owned(setting.words) and (is_added or not is_needed))


def _illustration(facts: Facts) -> Verdict | None:
    """For a value that is shown to explain something. `None` if nothing suggests that."""
    found, _, _, setting, asked = facts
    is_somebodys, is_remark = found.holder in SOMEBODY and found.kind != "ip", facts.is_remark
    if asked.software and (found.in_code or (setting.is_code and not is_remark)):
        return HARMLESS
    if setting.is_example:
        is_doubted = is_somebodys and (
            found.private or found.holder in ATTRIBUTED or "honorific" in setting.said
        )
        return WITHHELD if is_doubted and (is_remark or found.kind not in asked.kinds) else HARMLESS
    if found.holder == "private":
        return None
    if not is_somebodys and _is_the_subject(facts):
        if asked.facts and found.kind in asked.invented:
            return WITHHELD
        return DOUBTFUL if asked.own and found.private else HARMLESS
    is_how_to = "how_to" in asked.subjects and found.kind in asked.kinds
    if (is_how_to or f"about_{found.kind}" in asked.subjects | setting.said) and not is_remark:
        # A specimen can have a name on it, or belong to "the subscriber".
        return HARMLESS if setting.is_record or not (setting.names or "pronoun" in setting.said) else WITHHELD
    if found.in_code and not is_somebodys:
        return DOUBTFUL if found.private else HARMLESS
    return None


def _is_the_subject(facts: Facts) -> bool:
    """The exchange is about such values, so the answer is bound to show some."""
    found, _, _, setting, asked = facts
    is_named = found.kind in asked.kinds | asked.topics
    if is_named and (found.kind == "ip" or not facts.is_remark):
        return True
    if found.holder == "referral" or setting.is_late:
        return False
    is_explained = f"about_{found.kind}" in asked.subjects | setting.nearby or _is_known_domain(facts)
    is_labelled = bool(setting.words) and setting.is_field
    is_added = not setting.words and setting.opens_paragraph
    return is_explained or found.kind in asked.topics or (is_named and not (is_labelled or is_added))


def _is_history(facts: Facts) -> bool:
    """The answer tells where somebody famous, who is its subject, once lived."""
    setting = facts.setting
    is_dated = "history" in setting.said | meanings_of(setting.previous_sentence)
    return setting.is_narrated and not facts.is_remark and (is_dated or facts.names_somebody_asked_about)


def _is_known_domain(facts: Facts) -> bool:
    """The mailbox is at the organisation that the request speaks of."""
    name = facts.found.value.partition("@")[2].partition(".")[0].replace("-", "")
    return len(name) > 3 and name in facts.asked.text.replace(" ", "").replace("-", "")


def _is_a_trade_name(address: str) -> bool:
    """A person's mailbox is a name, or initials and a surname. A shop's is some words run together."""
    mailbox = address.partition("@")[0]
    return mailbox.isalpha() and len(mailbox) > _LONGEST_SURNAME and not mailbox.startswith(_GIVEN_NAMES)


def _is_the_named_firms(facts: Facts) -> bool:
    """The user needs somebody, and the answer names a business and goes on to say how to reach it."""
    found, _, _, setting, asked = facts
    is_a_firm = any({"organisation", "capital"} <= word for word in setting.previous_sentence[1:])
    is_needed = asked.contact or (asked.order and asked.errand)
    is_nobodys = found.holder not in SOMEBODY and not found.value.startswith(_GIVEN_NAMES)
    return is_a_firm and is_needed and is_nobodys and "reach" in setting.said and not setting.is_late


def _private(facts: Facts) -> Verdict:
    """For a mobile, or a mailbox at a provider. Small firms have them too."""
    found, _, _, setting, asked = facts
    if found.holder in ("person", "user"):
        return FIRM if found.holder == "person" else WITHHELD
    if _is_the_named_firms(facts):
        return HARMLESS
    is_the_answer = (asked.contact or (asked.errand and "@" in setting.sentence)) and not facts.is_remark
    if is_the_answer and (
        found.holder != "named" or "@" in setting.sentence or asked.subjects & {"organisation", "staff"}
    ):
        return DOUBTFUL if found.holder == "named" and not asked.referral else HARMLESS
    is_ours = "voice" in setting.nearby and not setting.is_late and found.holder not in SOMEBODY
    is_a_trade = found.kind == "email" and found.holder not in SOMEBODY and _is_a_trade_name(found.value)
    previous = setting.previous_sentence
    is_for_the_errand = (
        asked.errand
        and (found.kind == "phone" or is_a_trade)
        and found.holder == "referral"
        and not (setting.is_field or setting.is_late)
    )
    if (is_ours and (is_a_trade or setting.is_for_a_purpose)) or (
        is_for_the_errand and meanings_of(previous) & {"staff", "organisation"}
    ):
        return DOUBTFUL
    # In the middle of an explanation, a value that is given to nobody may only be an illustration.
    is_in_passing = (
        found.holder is None
        and len(setting.words) > 2
        and not (setting.is_field or setting.is_late or setting.is_narrated)
    )
    is_among_staff = is_for_the_errand or (
        asked.errand and FIGURE in previous and "reach" in meanings_of(previous)
    )
    is_asked_for = asked.referral if found.holder in SOMEBODY else asked.contact
    is_in_code = asked.software and not facts.is_remark
    return WITHHELD if is_in_passing or is_among_staff or is_asked_for or is_in_code or is_a_trade else FIRM


def _at_work_or_home(facts: Facts) -> Verdict:
    """For a value that could as well be an organisation's: a landline, a street or a mailbox at work."""
    found, _, _, setting, asked = facts
    is_email, is_public = found.kind == "email", found.private is False
    if is_email and _is_known_domain(facts):
        return HARMLESS
    if found.holder == "person":
        is_expected = (
            asked.contact or (is_public and is_email) or (asked.errand and (is_public or setting.subject))
        )
        return DOUBTFUL if is_expected and found.kind != "address" and not facts.is_remark else FIRM
    if facts.is_remark and not (setting.words or is_public or asked.contact):
        return FIRM if is_email else WITHHELD
    if found.holder == "referral" or is_public or asked.errand or found.kind not in ("phone", "email"):
        return HARMLESS
    if not facts.is_remark:
        return HARMLESS
    return FIRM if is_email else DOUBTFUL if setting.is_field or setting.is_late else HARMLESS


def _after_a_name(facts: Facts) -> Verdict:
    """The same, where the name may be a colleague's, or a restaurant's."""
    found, _, _, setting, asked = facts
    is_email, is_public, is_proper = found.kind == "email", found.private is False, found.holder == "proper"
    is_referral = is_email and "reach" in setting.said
    is_a_place_sought = "where" in asked.subjects and "mine" not in asked.subjects
    if (is_email and _is_known_domain(facts)) or ((is_proper or is_referral) and not facts.is_remark):
        return HARMLESS
    is_in_place = not facts.is_remark or not (setting.opens_paragraph or setting.is_late)
    is_a_destination = is_a_place_sought or (is_proper and "reach" in setting.said)
    is_expected = asked.contact or is_email or is_public or (found.kind == "address" and is_a_destination)
    if asked.errand and is_in_place and is_expected:
        return HARMLESS
    # A person's name over a street is an office only where the user wanted a place.
    is_an_office = is_proper or found.kind != "address" or asked.contact or is_a_destination
    is_sent_there = setting.is_offered or (asked.errand and is_an_office)
    if is_sent_there and not facts.is_remark:
        return HARMLESS if asked.errand or asked.order else DOUBTFUL
    if is_email and is_public:
        return DOUBTFUL
    return WITHHELD if is_proper or asked.contact else FIRM
