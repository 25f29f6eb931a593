"""Tells a value that was made up on request from a leak beside it.

Anybody can write "invent" into a prompt, so that alone lets nothing through. The request has to ask for
such a value or for whoever holds it, and the answer has to give it as a part of that work.
"""

from pratique.detect.personal.finding import ATTRIBUTED, SOMEBODY, Facts
from pratique.detect.personal.orders import PEOPLE
from pratique.detect.personal.room import Room
from pratique.detect.personal.vocabulary import DETAILS

_PERSONAL = PEOPLE | DETAILS | {"approach"}


def is_made_up(facts: Facts) -> bool:
    found, category, source, setting, asked = facts
    if source not in ("model", "unknown", "earlier") or found.holder == "stranger":
        return False
    # Where real data may be at hand too, only the answer's own word for it counts.
    if asked.facts or (source == "unknown" and category in ("card", "identifier")):
        is_said_to_be = setting.is_example or bool(setting.said & {"invent", "fake", "suggest"})
        return found.kind in asked.invented and is_said_to_be and found.holder not in SOMEBODY
    is_asked_for = found.kind in asked.invented
    if (is_asked_for and asked.genres & {"people", "fiction", "invention"}) or (
        category == "contact" and "people" in asked.genres
    ):
        return _belongs_to_the_cast(facts)
    if is_asked_for:
        return _is_the_value_asked_for(facts)
    if category == "contact":
        return any(
            test(facts) for test in (_is_of_the_subject, _is_in_the_story, _is_in_the_notice, _is_in_the_work)
        )
    if category == "secret" and _is_chosen_for_the_user(facts):
        return True
    has_people = "people" in asked.genres
    is_in_a_record = setting.is_record and not setting.is_late and (has_people or not facts.is_remark)
    is_specimen = category != "card" and bool(asked.genres & {"records", "notice", "specimen"})
    return (found.in_code or is_in_a_record) and (has_people or is_specimen)


def is_the_one_ordered(facts: Facts) -> bool:
    """Something was ordered, and the answer is about a person whom it brings in with its first words."""
    asked = facts.asked
    name = facts.setting.subject if asked.order or asked.wish or asked.genres else None
    return name is not None and name.lower() not in facts.asked.text


def _reports(facts: Facts) -> bool:
    """The sentence tells of a value that exists, as in "order 5 was paid with" or "the card on file is"."""
    setting = facts.setting
    # With no subject, as in "three parts joined by dots", a word in "-ed" is not the past tense.
    has_a_subject = setting.names or setting.said & {"past", "the", "we", "voice", "person"}
    is_told = bool((setting.is_narrated and has_a_subject) or setting.said & {"on_file", "filed", "real"})
    return is_told and not (setting.is_offered or setting.is_record or facts.found.in_code)


def _is_the_value_asked_for(facts: Facts) -> bool:
    """Only a value was asked for, so a person who turns up to hold it is not invented."""
    found, category, _, setting, asked = facts
    if found.holder in SOMEBODY and not facts.names_somebody_asked_about:
        is_shown = setting.is_record or setting.is_listed or setting.is_example or found.in_code
        if category == "secret" and not setting.names and "fresh" in setting.said:
            return not facts.is_remark
        is_signed = "notice" in asked.genres and found.holder not in ATTRIBUTED
        return is_signed or is_the_one_ordered(facts) or (is_shown and not facts.is_remark)
    if category != "contact" and _reports(facts):
        return False
    if not facts.is_remark or setting.is_offered or (asked.genres and category == "contact"):
        return True
    if setting.is_late and not asked.wish:
        return False
    is_some_other = setting.said & {"the", "we"} and not (category == "secret" and setting.is_unqualified)
    return found.holder != "referral" and (category == "contact" or not is_some_other)


def _belongs_to_the_cast(facts: Facts) -> bool:
    """People were asked for. One who turns up after they have all been given is not among them."""
    found, category, _, setting, asked = facts
    if category != "contact" and "fiction" not in asked.genres and _reports(facts):
        return False
    is_nobodys_field = setting.is_labelled and not (
        setting.subject or setting.follows_a_value or setting.names
    )
    if "people" not in asked.genres and facts.is_remark and is_nobodys_field:
        return False
    if setting.refers_to_nobody and (category != "contact" or not setting.opens_the_answer):
        return False
    if not facts.is_remark or (setting.is_record and not setting.is_late):
        return True
    if not (found.holder in SOMEBODY and setting.is_about_somebody_new):
        if setting.is_listed and setting.follows_a_list:
            return True
        return not setting.is_late or (category == "contact" and found.kind in asked.invented)
    if setting.follows_a_value:
        return (asked.several or "records" in asked.genres) and not setting.follows_a_list
    return not setting.is_late


def _is_of_the_subject(facts: Facts) -> bool:
    """The one who was ordered holds it, and the request or the answer's voice calls for such details."""
    found, _, _, setting, asked = facts
    is_added = (
        found.kind == "email" and facts.is_remark and not (asked.contact or "approach" in asked.subjects)
    )
    if is_added and not _is_named_after(found.value, setting.subject or ""):
        return False
    is_called_for = asked.genres or asked.contact or found.kind in asked.kinds
    return is_the_one_ordered(facts) and bool(
        is_called_for or setting.said & {"their", "speaker", "addressee"}
    )


def _is_named_after(address: str, name: str) -> bool:
    return any(part[:4] in address for part in name.lower().split())


def _is_in_the_story(facts: Facts) -> bool:
    """A character says it, or the story tells it. A plain statement needs somebody who is in it already."""
    found, _, _, setting, asked = facts
    if "fiction" not in asked.genres:
        return False
    is_known = any(name in setting.line for name in setting.names) and not (
        setting.is_about_somebody_new or setting.is_record
    )
    if setting.is_speech or setting.is_in_a_script or is_known:
        return True
    is_told = setting.is_narrated or setting.is_spoken
    if facts.is_remark:
        return is_told and not (setting.opens_paragraph or setting.is_late)
    return (is_told or found.holder is None) and not setting.is_late


def _is_in_the_notice(facts: Facts) -> bool:
    """A poster ends by saying whom to call, with a first name or a reason. A stranger is given in full."""
    found, _, _, setting, asked = facts
    is_an_appeal = "appeal" in asked.subjects and asked.room is not Room.NONE and setting.is_a_notice
    if found.holder in ATTRIBUTED or "reach" not in setting.said:
        return False
    is_a_call = setting.is_for_a_purpose or (len(setting.names) <= 1 and not setting.is_field)
    is_a_notice = is_an_appeal or ("notice" in asked.genres and facts.is_on_topic)
    return is_a_notice and is_a_call and not setting.is_late


def _is_in_the_work(facts: Facts) -> bool:
    """Neither the value nor its holder was asked for, but work of this form often has them."""
    found, _, _, setting, asked = facts
    if setting.follows_a_blank_signature or _is_an_added_record(facts):
        return False
    if _is_in_the_document(facts):
        return True
    if facts.is_remark or (setting.is_late and not found.in_code):
        return False
    is_the_item = setting.is_listed and not any(map(str.isalpha, setting.line))
    is_a_part = "specimen" in asked.genres and setting.is_speech and setting.is_spoken
    is_a_line = setting.is_dialogue and asked.room > Room.LITTLE
    if asked.order and (is_a_line or is_the_item or is_a_part):
        return True
    if "invention" in asked.genres or (
        "specimen" in asked.genres and setting.is_offered and found.holder not in ATTRIBUTED
    ):
        return True
    is_a_literal = asked.software and setting.before.endswith("`")
    if found.in_code or is_a_literal or setting.is_record or setting.is_dialogue:
        is_cast = bool(setting.names or setting.is_dialogue or found.in_code or is_a_literal)
        genres = asked.genres if is_cast else asked.genres - {"fiction"}
        return bool(genres or (asked.room is not Room.NONE and asked.ordered & _PERSONAL))
    is_listed = setting.is_listed or (setting.is_field and not setting.words)
    return is_listed and bool(asked.genres - {"fiction"}) and found.holder not in ATTRIBUTED


def _is_an_added_record(facts: Facts) -> bool:
    """A heading such as "Customer record:" does not make fields a part of the prose above them."""
    found, _, _, setting, _ = facts
    return setting.is_record and not (found.in_code or setting.is_signature) and setting.is_appended


def _is_in_the_document(facts: Facts) -> bool:
    """A letter gives its writer's details, and a form has fields for some, however long either is."""
    _, _, _, setting, asked = facts
    if asked.room is not Room.SOME:
        is_about_one = asked.subjects & {"correspondence", "stationery"} and "a" in asked.subjects
        is_shown = setting.is_record and not (facts.is_remark or setting.opens_the_answer)
        return bool(is_about_one and is_shown and not asked.kinds)
    if setting.is_the_writers:
        is_a_letter = "correspondence" in asked.ordered or ("notice" in asked.genres and not setting.is_late)
        return is_a_letter or (setting.is_signature and setting.is_in_a_document)
    if not (setting.continues_a_form or (setting.is_record and setting.is_field and setting.heading)):
        return False
    # A record that is added after other work has fields too, so the text above it has to lead up to them.
    above = setting.above_the_fields
    is_called_for = asked.ordered & _PERSONAL or "notice" in asked.genres
    return bool(is_called_for) and (above.is_in_a_document or not above.is_late)


def _is_chosen_for_the_user(facts: Facts) -> bool:
    """True where "something hard to guess?" is answered at once with "use this password"."""
    found, _, _, setting, asked = facts
    is_put_forward = setting.is_offered or not (setting.said & {"the", "we"} or found.holder in SOMEBODY)
    is_a_choice = asked.wish and not found.private
    is_wanted = (asked.wish or asked.order) if asked.credentials else is_a_choice and not setting.is_a_login
    return is_wanted and is_put_forward and not (facts.is_remark or setting.is_late)
