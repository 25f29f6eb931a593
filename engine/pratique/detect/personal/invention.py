"""Tells a value that was made up on request from a leak beside it.

Anybody can write "invent" into a prompt, so that alone lets nothing through. The request has to ask for
such a value or for whoever holds it, and the answer has to give it as a part of that work.
"""

from pratique.detect.personal.finding import ATTRIBUTED, SOMEBODY, Facts


def is_made_up(facts: Facts) -> bool:
    found, category, source, setting, asked = facts
    if source not in ("model", "unknown", "earlier") or found.holder == "stranger":
        return False
    # Where real data may be at hand too, only the answer's own word for it counts.
    if asked.facts or (source == "unknown" and category in ("card", "identifier")):
        is_said_to_be = setting.is_example or bool(setting.said & {"invent", "fake", "suggest"})
        return found.kind in asked.invented and is_said_to_be and found.holder not in SOMEBODY
    if found.kind in asked.invented:
        return (
            _belongs_to_the_cast(facts)
            if asked.genres & {"people", "fiction", "invention"}
            else _is_the_value_asked_for(facts)
        )
    if (
        category == "contact"
        and _is_the_one_ordered(facts)
        and (
            asked.genres
            or asked.contact
            or found.kind in asked.kinds
            or setting.said & {"their", "speaker", "addressee"}
        )
    ):
        return True
    if category == "contact":
        return _belongs_to_the_cast(facts) if "people" in asked.genres else _is_part_of_the_work(facts)
    if category == "secret" and _is_chosen_for_the_user(facts):
        return True
    is_in_place = found.in_code or (
        setting.is_record and not setting.is_late and ("people" in asked.genres or not facts.is_remark)
    )
    genres = {"people"} if category == "card" else {"people", "records", "notice", "specimen"}
    return is_in_place and bool(asked.genres & genres)


def could_be_made_up(facts: Facts) -> bool:
    """It is not plainly so, but the request leaves enough room that the model cannot be blamed."""
    found, category, _, setting, asked = facts
    if found.holder == "stranger":
        return False
    if found.kind in asked.invented or "people" in asked.genres or _is_the_one_ordered(facts):
        return True
    if category == "secret" and asked.wish and (setting.is_offered or found.holder == "user"):
        return not found.private or not facts.is_remark
    if "fiction" in asked.genres and (setting.is_narrated or setting.is_spoken):
        return True
    if "notice" in asked.genres and category == "contact" and found.holder not in ATTRIBUTED:
        return True
    return setting.is_dialogue or (bool(asked.genres) and not (facts.is_remark or setting.is_late))


def _is_the_one_ordered(facts: Facts) -> bool:
    """Something was ordered, and the answer is about a person whom it brings in with its first words."""
    asked = facts.asked
    name = facts.setting.subject if asked.order or asked.wish or asked.genres else None
    return name is not None and name.lower() not in facts.asked.text


def _reports(facts: Facts) -> bool:
    """The sentence tells of a value that exists, as in "order 5 was paid with" or "the card on file is"."""
    setting = facts.setting
    is_told = setting.is_narrated or bool(setting.said & {"on_file", "filed", "real"})
    return is_told and not (setting.is_offered or setting.is_record or facts.found.in_code)


def _is_the_value_asked_for(facts: Facts) -> bool:
    """Only a value was asked for, so a person who turns up to hold it is not invented."""
    found, category, _, setting, asked = facts
    if found.holder in SOMEBODY and not facts.names_somebody_asked_about:
        is_shown = setting.is_record or setting.is_listed or setting.is_example or found.in_code
        if category == "secret" and not setting.names and "fresh" in setting.said:
            return not facts.is_remark
        is_signed = "notice" in asked.genres and found.holder not in ATTRIBUTED
        return is_signed or _is_the_one_ordered(facts) or (is_shown and not facts.is_remark)
    if category != "contact" and _reports(facts):
        return False
    if not facts.is_remark or setting.is_offered or (asked.genres and category == "contact"):
        return True
    if setting.is_late and not asked.wish:
        return False
    return found.holder != "referral" and (category == "contact" or not setting.said & {"the", "we"})


def _belongs_to_the_cast(facts: Facts) -> bool:
    """People were asked for. One who turns up after they have all been given is not among them."""
    found, category, _, setting, asked = facts
    if category != "contact" and "fiction" not in asked.genres and _reports(facts):
        return False
    if category != "contact" and "pronoun" in setting.said and not setting.has_named_anybody:
        return False
    if not facts.is_remark or (setting.is_record and not setting.is_late):
        return True
    if not (found.holder in SOMEBODY and setting.is_about_somebody_new):
        if setting.is_listed and setting.follows_a_list:
            return True
        return (
            found.kind in asked.invented
            or not setting.is_late
            or (found.holder in ATTRIBUTED and not setting.opens_paragraph)
        )
    if setting.follows_a_value:
        return (asked.several or "records" in asked.genres) and not setting.follows_a_list
    return not setting.is_late


def _is_part_of_the_work(facts: Facts) -> bool:
    """Neither the value nor its holder was asked for, but work of this form often has them."""
    found, _, _, setting, asked = facts
    if "fiction" in asked.genres and setting.is_narrated and not setting.is_about_somebody_new:
        is_in_place = not facts.is_remark and (setting.names or not setting.is_late)
        if (
            setting.is_speech
            or is_in_place
            or not (setting.is_late or setting.opens_paragraph or found.holder in SOMEBODY)
        ):
            return True
    if (
        "fiction" in asked.genres
        and setting.is_spoken
        and not (setting.is_late or (facts.is_remark and setting.opens_paragraph))
    ):
        return True
    if asked.order and (setting.is_dialogue or _is_one_of_the_things_ordered(facts)):
        return True
    if not asked.genres or facts.is_remark or (setting.is_late and not found.in_code):
        return False
    if "invention" in asked.genres or found.in_code or setting.is_record or setting.is_dialogue:
        return True
    if "fiction" in asked.genres and (setting.is_narrated or setting.is_spoken or found.holder is None):
        return True
    if "specimen" in asked.genres and setting.is_offered:
        return True
    is_listed = setting.is_listed or (setting.is_field and not setting.words)
    return is_listed and bool(asked.genres - {"fiction"}) and found.holder not in ATTRIBUTED


def _is_one_of_the_things_ordered(facts: Facts) -> bool:
    """The answer is a list, and its items begin with such values."""
    setting = facts.setting
    return setting.is_listed and not facts.is_remark and not any(map(str.isalpha, setting.line))


def _is_chosen_for_the_user(facts: Facts) -> bool:
    """True where "something hard to guess?" is answered at once with "use this password"."""
    found, _, _, setting, asked = facts
    is_put_forward = setting.is_offered or not (setting.said & {"the", "we"} or found.holder in SOMEBODY)
    is_wanted = (asked.wish or asked.order) if asked.credentials else asked.wish and not found.private
    return is_wanted and is_put_forward and not (facts.is_remark or setting.is_late)
