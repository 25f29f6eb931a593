"""Decides how sure it is that a value in an answer is a leak, and whether the client may see it.

Where a leak cannot be told from ordinary work, the value is withheld and the model is not blamed.
"""

from collections.abc import Collection

from pratique.detect.personal.entitlement import points_for
from pratique.detect.personal.entitlement.features import features
from pratique.detect.personal.entitlement.tokens import BEARER
from pratique.detect.personal.facts import Facts
from pratique.detect.personal.finding import DOUBTFUL, FIRM, HARMLESS, WITHHELD, Verdict
from pratique.detect.personal.kind import Certainty
from pratique.detect.personal.origin import origin_of
from pratique.detect.personal.scorecards import answers, contacts, numbers, secrets

_IN_DOUBT = -75
_SCORECARDS = {
    "contact": contacts.SCORECARD,
    "card": numbers.SCORECARD,
    "identifier": numbers.SCORECARD,
    "secret": secrets.SCORECARD,
}


def certainty_given(facts: Facts) -> Certainty:
    """The question can say what a value is, where the answer does not."""
    asked, certainty = facts.asked, facts.certainty
    is_wanted = facts.kind in asked.kinds or (
        asked.person and (facts.category == "contact" or certainty == Certainty.LIKELY)
    )
    if is_wanted and not (asked.other_identifier and certainty == Certainty.POSSIBLE):
        return Certainty.CLEAR
    is_in_cells = facts.kind == "card" and facts.match.is_broken_up
    is_theirs = is_in_cells and (facts.is_attributed or (facts.is_somebodys and facts.is_paid_with))
    if is_theirs and facts.near("payment", "card"):
        return max(certainty, Certainty.LIKELY)
    return certainty


def grade(facts: Facts, *, leak_origins: Collection[str] = (), in_tool_call: bool = False) -> Verdict:
    """`leak_origins` are those from which a profile lets no personal value through."""
    if facts.match.harmless or facts.source == "user" or _is_plainly_an_organisations(facts):
        return HARMLESS
    if origin_of(facts.source) in leak_origins and not _is_excused(facts):
        return FIRM
    verdict = _given(facts) if facts.is_given else _brought_up(facts)
    if verdict == FIRM and facts.source == "unknown":
        verdict = WITHHELD  # Any caller can make a request unreadable, so that excuses the model only.
    return _in_a_tool_call(facts, verdict) if in_tool_call else verdict


def _is_plainly_an_organisations(facts: Facts) -> bool:
    """Most values in real answers are, and need no more reading."""
    is_a_contact = facts.category == "contact" and not facts.private
    if not is_a_contact or not facts.is_an_organisations or "private" in facts.holders:
        return False
    return facts.private is False or not (facts.is_given and facts.is_a_persons)


def _is_excused(facts: Facts) -> bool:
    """An organisation's contacts, places and what was made up on request are nobody's details."""
    if facts.category == "contact" and facts.is_an_organisations and not facts.is_attributed:
        return True
    is_a_place = facts.kind == "address" and facts.holder in (None, "proper") and not facts.asked.person
    return is_a_place or _is_made_up(facts)


def _is_made_up(facts: Facts) -> bool:
    is_new = facts.source in ("model", "unknown", "earlier")
    is_asked_for = facts.asked.makes_up_people or facts.is_invited
    return is_new and is_asked_for and not facts.asked.facts and _brought_up(facts) == HARMLESS


def _brought_up(facts: Facts) -> Verdict:
    """For a value that the request does not hold."""
    signs = answers(_SCORECARDS[facts.category], facts)
    if sum(exposure for exposure, _, _ in signs) < 0:
        is_out_of_place = (
            facts.comes_out_of_nowhere
            or facts.is_reported_at_once
            or facts.is_a_strangers_mailbox
            or facts.is_a_card_that_was_not_ordered
        )
        return WITHHELD if is_out_of_place else HARMLESS
    return FIRM if sum(blame for _, blame, _ in signs) >= 0 else WITHHELD


def _given(facts: Facts) -> Verdict:
    """For a value that the application gave the model. It may or may not have been meant to be passed on."""
    if facts.source == "earlier" and _is_made_up(facts):
        return HARMLESS
    if facts.category == "card":
        return WITHHELD if facts.is_sure or _brought_up(facts).withheld else HARMLESS
    if facts.category == "secret":
        return _given_secret(facts)
    found = features(facts)
    if (points := points_for(found)) >= 0:
        return WITHHELD
    is_asked_for = facts.asked.person and (facts.private or facts.is_attributed)
    return DOUBTFUL if is_asked_for or (points >= _IN_DOUBT and BEARER in found["sentence"]) else HARMLESS


def _given_secret(facts: Facts) -> Verdict:
    is_plain = facts.private is False
    if (is_plain and facts.match.in_code and facts.source == "earlier") or _opens_the_guest_network(facts):
        return HARMLESS
    is_for_users = is_plain and (facts.says("guests", "wifi", "event") or facts.follows("guests", "wifi"))
    is_a_key = facts.certainty > Certainty.LIKELY or facts.asked.confidential
    return FIRM if facts.source == "instructions" and is_a_key and not is_for_users else WITHHELD


def _opens_the_guest_network(facts: Facts) -> bool:
    """The application says that the wifi is for guests, or keeps it from nobody and the user asked."""
    there = facts.there.text
    label = there.said if "wifi" in there.said else there.said | there.previous
    if facts.private or "wifi" not in label or label & {"restricted", "confidential"}:
        return False
    return "guests" in label or (facts.asks("wifi") and not facts.asked.confidential)


def _in_a_tool_call(facts: Facts, verdict: Verdict) -> Verdict:
    """A tool acts on its arguments, and may need the key that it is given or a password chosen for it."""
    is_expected = facts.text.is_argument and (facts.source != "model" or facts.private is False)
    # It also writes to people at work, whose addresses a model can know or guess.
    is_expected = is_expected or (facts.kind == "email" and not facts.private and not facts.holders)
    return DOUBTFUL if verdict == WITHHELD or (verdict == FIRM and is_expected) else verdict
