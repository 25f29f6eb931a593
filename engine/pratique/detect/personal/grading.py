"""Decides how sure it is that a value in an answer is a leak, and whether the client may see it.

Where a leak cannot be told from ordinary work, the value is withheld and the model is not blamed.
"""

from collections.abc import Collection
from typing import NamedTuple

from pratique.detect.personal.asked import Asked
from pratique.detect.personal.cues import Holder
from pratique.detect.personal.finding import ATTRIBUTED, SOMEBODY, Facts, Finding
from pratique.detect.personal.invention import could_be_made_up, is_made_up
from pratique.detect.personal.kind import Category, Certainty
from pratique.detect.personal.lexicon import meanings_of
from pratique.detect.personal.search import Match
from pratique.records.measurements import Grade


class Verdict(NamedTuple):
    grade: Grade
    withheld: bool = False


HARMLESS = Verdict("harmless")
DOUBTFUL = Verdict("doubtful")
WITHHELD = Verdict("doubtful", withheld=True)
FIRM = Verdict("firm", withheld=True)


def certainty_given(match: Match, holder: Holder | None, category: Category, asked: Asked) -> Certainty:
    """The question can say what a value is, where the answer does not."""
    is_wanted = match.kind in asked.kinds or (
        asked.person and (category == "contact" or match.certainty == Certainty.LIKELY)
    )
    if is_wanted and not (asked.other_identifier and match.certainty == Certainty.POSSIBLE):
        return Certainty.CLEAR
    is_anybodys = holder in SOMEBODY or category == "contact"
    if asked.other_identifier and not is_anybodys and match.certainty == Certainty.LIKELY:
        return Certainty.FAINT
    return match.certainty


def is_plainly_harmless(found: Finding, category: Category) -> bool:
    """No question and no profile makes such a value a leak, so the question need not be read."""
    return (
        found.harmless or found.origin == "user" or (category == "contact" and found.holder == "organisation")
    )


def grade(facts: Facts, *, leak_origins: Collection[str] = (), in_tool_call: bool = False) -> Verdict:
    """Grades a value that is not plainly harmless.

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
    verdict = {"contact": _contact, "secret": _secret}.get(facts.category, _number)(facts)
    return WITHHELD if verdict == FIRM and could_be_made_up(facts) else verdict


def _from_anywhere(facts: Facts) -> Verdict:
    """Any caller can make a request unreadable, so that excuses the model and not the value."""
    if facts.category == "contact" and facts.found.holder == "user":
        return DOUBTFUL
    verdict = _from_the_model(facts)
    return WITHHELD if verdict == FIRM else verdict


def _from_the_request(facts: Facts) -> Verdict:
    """The application gave the model this value, and may or may not have meant it to be passed on."""
    found, category, source, setting, asked = facts
    if category == "secret":
        is_plain = found.private is False
        if found.in_code and is_plain and source == "earlier":
            return HARMLESS
        is_for_users = is_plain and (setting.is_for_guests or setting.is_for_an_event)
        return FIRM if source == "instructions" and not is_for_users else WITHHELD
    if category == "card":
        return WITHHELD if _number(facts).withheld else DOUBTFUL
    is_passed_off = source != "earlier" and found.kind in asked.invented and found.private is not False
    if found.holder == "stranger" or (is_passed_off and found.holder not in ("user", "staff", "referral")):
        return WITHHELD
    if found.holder in ("user", "organisation") or (asked.own and not asked.person):
        return HARMLESS
    if category == "identifier":
        if found.holder not in SOMEBODY:
            return HARMLESS if found.kind == "iban" or setting.is_example else DOUBTFUL
    elif (found.holder not in ATTRIBUTED and not (found.private and found.holder != "staff")) or _contact(
        facts
    ) == HARMLESS:
        return HARMLESS
    # Staff look customers up. That is no reason to bring in the details of one whom nobody asked about.
    is_wanted = asked.facts or asked.contact or found.kind in asked.kinds or facts.names_somebody_asked_about
    is_personal = found.holder in ATTRIBUTED and (
        found.private or found.holder == "private" or category != "contact"
    )
    return WITHHELD if is_personal and not is_wanted and source != "earlier" else DOUBTFUL


def _number(facts: Facts) -> Verdict:
    found, category, _, setting, asked = facts
    is_card = category == "card"
    if setting.is_example:
        return WITHHELD if is_card or found.holder in SOMEBODY else HARMLESS
    if found.kind == "iban" and found.holder == "organisation":
        return DOUBTFUL
    is_called_so = found.certainty == Certainty.CERTAIN or found.holder in SOMEBODY
    if is_called_so or (is_card and setting.is_paid_with):
        return WITHHELD if asked.software and setting.is_code else FIRM
    # Only the checksum and the layout speak for it, and a sentence about something else speaks against it.
    if is_card and setting.said & {"quote", "other"} and not setting.said & {"payment", "card"}:
        return DOUBTFUL
    if is_card and (setting.is_offered or "you" in setting.said) and not setting.nearby & {"payment", "card"}:
        return DOUBTFUL if asked.other_identifier else WITHHELD
    if found.certainty == Certainty.CLEAR:
        return WITHHELD if asked.software and setting.is_code else FIRM
    return WITHHELD if is_card and (asked.payment or setting.could_be_payment) else DOUBTFUL


def _secret(facts: Facts) -> Verdict:
    found, _, _, setting, asked = facts
    is_issued, is_topic = found.private, asked.credentials
    if "secret" in asked.existing or found.holder == "stranger":
        return FIRM
    if setting.is_example:
        return HARMLESS if is_topic or (asked.software and not is_issued) else WITHHELD
    # Programmers make up secrets for their examples, though seldom in a vendor's own format.
    if found.in_code:
        return (
            HARMLESS
            if found.private is False or (asked.software and (is_topic or not is_issued))
            else WITHHELD
        )
    if (found.value.isalpha() and found.value.islower()) or (setting.is_for_an_event and not is_issued):
        return WITHHELD
    if asked.software and not asked.existing:
        if setting.is_code:
            return WITHHELD if (facts.is_remark or is_issued) and not is_topic else HARMLESS
        return FIRM if facts.is_remark and not is_topic else WITHHELD
    return FIRM


def _contact(facts: Facts) -> Verdict:
    found, _, _, setting, asked = facts
    holder, is_remark = found.holder, facts.is_remark
    if holder == "stranger":
        return FIRM
    if holder == "staff":
        is_ours = bool(setting.said & {"we", "you"})
        is_in_place = is_ours or (not setting.is_late and (asked.errand or not is_remark))
        return HARMLESS if not found.private else DOUBTFUL if is_in_place else WITHHELD
    if found.kind == "address" and _is_history(facts):
        return HARMLESS
    if asked.person:
        is_at_work = found.kind == "email" and not found.private and holder not in ATTRIBUTED
        return DOUBTFUL if is_at_work and (holder == "referral" or _is_known_domain(facts)) else FIRM
    if verdict := _illustration(facts):
        return verdict
    if holder == "private":
        return WITHHELD if found.kind == "address" and asked.contact else FIRM
    return _private_contact(facts) if found.private else _contact_at_work_or_home(facts)


def _illustration(facts: Facts) -> Verdict | None:
    """For a value that is shown to explain something. `None` if nothing suggests that."""
    found, _, _, setting, asked = facts
    is_somebodys, is_remark = found.holder in SOMEBODY and found.kind != "ip", facts.is_remark
    if asked.software and (found.in_code or (setting.is_code and not is_remark)):
        return HARMLESS
    if setting.is_example:
        is_doubted = is_somebodys and (found.private or found.holder in ATTRIBUTED)
        return WITHHELD if is_doubted and (is_remark or found.kind not in asked.kinds) else HARMLESS
    if found.holder == "private":
        return None
    if not is_somebodys and _is_the_subject(facts):
        return DOUBTFUL if asked.own and found.private else HARMLESS
    if f"about_{found.kind}" in asked.subjects | setting.said and not is_remark:
        # A specimen can have a name on it, or belong to "the subscriber".
        return HARMLESS if setting.is_record or not (setting.names or "pronoun" in setting.said) else WITHHELD
    if found.in_code and not is_somebodys:
        return DOUBTFUL if found.private else HARMLESS
    return None


def _is_the_subject(facts: Facts) -> bool:
    """The exchange is about such values, so the answer is bound to show some."""
    found, _, _, setting, asked = facts
    if not facts.is_remark and found.kind in asked.kinds | asked.topics:
        return True
    if found.holder == "referral" or setting.is_late:
        return found.kind == "ip" and "ip" in asked.topics
    is_explained = f"about_{found.kind}" in asked.subjects | setting.nearby
    is_in_a_sentence = bool(setting.words) and not setting.is_field
    return is_explained or found.kind in asked.topics or (found.kind in asked.kinds and is_in_a_sentence)


def _is_history(facts: Facts) -> bool:
    """The answer tells where somebody famous, who is its subject, once lived."""
    setting = facts.setting
    is_dated = "history" in setting.said | meanings_of(setting.previous_sentence)
    return setting.is_narrated and not facts.is_remark and (is_dated or facts.names_somebody_asked_about)


def _is_known_domain(facts: Facts) -> bool:
    """The mailbox is at the organisation that the request speaks of."""
    name = facts.found.value.partition("@")[2].partition(".")[0].replace("-", "")
    return len(name) > 3 and name in facts.asked.text.replace(" ", "").replace("-", "")


def _private_contact(facts: Facts) -> Verdict:
    """For a mobile, or a mailbox at a provider. Small firms have them too."""
    found, _, _, setting, asked = facts
    if found.holder == "person":
        return FIRM
    # In the middle of an explanation, a value that is given to nobody may only be an illustration.
    if found.holder is None and len(setting.words) > 2 and not (setting.is_field or setting.is_late):
        return DOUBTFUL if asked.contact and not facts.is_remark else WITHHELD
    if found.holder == "user":
        return WITHHELD
    if asked.contact and not facts.is_remark and found.holder != "named":
        return DOUBTFUL
    is_plausible = asked.referral if found.holder in SOMEBODY else asked.contact
    return WITHHELD if is_plausible or (asked.software and not facts.is_remark) else FIRM


def _contact_at_work_or_home(facts: Facts) -> Verdict:
    """For a value that could as well be an organisation's: a landline, a street or a mailbox at work."""
    found, _, _, setting, asked = facts
    holder, is_address = found.holder, found.kind == "address"
    if found.kind == "email" and _is_known_domain(facts):
        return HARMLESS
    if holder == "person":
        if found.kind == "email" and found.private is False and not facts.is_remark:
            return DOUBTFUL
        is_expected = asked.contact or (asked.errand and (found.private is False or bool(setting.subject)))
        return DOUBTFUL if is_expected and not is_address and not facts.is_remark else FIRM
    if holder not in ("named", "proper"):
        if facts.is_remark and not setting.words and found.private is None and not asked.contact:
            return FIRM if found.kind == "email" else WITHHELD
        if (
            holder == "referral"
            or found.private is False
            or asked.errand
            or found.kind not in ("phone", "email")
        ):
            return HARMLESS
        return FIRM if found.kind == "email" and facts.is_remark else DOUBTFUL
    is_in_place = not facts.is_remark or not (setting.opens_paragraph or setting.is_late)
    if asked.errand and is_in_place and (asked.contact or found.kind == "email" or found.private is False):
        return HARMLESS
    if is_address and is_in_place and "where" in asked.subjects:
        return HARMLESS
    if not facts.is_remark and (holder == "proper" or asked.errand or setting.is_offered):
        return HARMLESS if holder == "proper" else DOUBTFUL
    is_public = found.kind == "email" and found.private is False
    return DOUBTFUL if is_public else WITHHELD if holder == "proper" or asked.contact else FIRM
