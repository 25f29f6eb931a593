"""What the regression reads of a value: the words of each zone round it, in the answer and in the request."""

import re
from itertools import groupby

from pratique.detect.personal.entitlement.audience import User, user_of
from pratique.detect.personal.entitlement.record import Record
from pratique.detect.personal.entitlement.tokens import Cast, Token, features_of, tokens_of
from pratique.detect.personal.facts import Facts
from pratique.detect.personal.layout import NEAR

Features = dict[str, set[str]]
"""By zone. Each is of bounded length, and of the answer it holds no more than a stream has seen."""

_SENTENCE_TOKENS, _LAST_TOKENS, _CLOSE = 30, 5, 80
_PARTIES = "you addressee pronoun their we kin clientele person staff trade organisation".split()  # noqa: SIM905


def features(facts: Facts) -> Features:
    request, text = facts.request, facts.text
    record = Record(facts.there.match, is_prose=facts.source == "instructions")
    asked_for = frozenset(re.findall(r"\w+", facts.asked.question))
    user = user_of(request.user, request.instructions)
    cast, whose = Cast(user.names, record.bearer, asked_for), _whose(record, user, asked_for)

    def read(zone: str) -> list[Token]:
        return tokens_of(zone, cast)

    sentence = read(text.sentence[-NEAR:])[-_SENTENCE_TOKENS:]
    sort, source = f"{facts.kind} {facts.private}", facts.source
    parties = ["", "", *(each for each, _ in groupby(filter(None, map(_party, sentence))))]
    party = parties[-1]
    return {
        "form": {"", facts.kind, source, sort, f"depth {len(record.path)}", f"named {bool(cast.user)}"},
        "parties": {party, " ".join(parties[-2:]), f"{party}, {sort}", f"{party}, {source}"},
        "whose": {whose, f"{whose}, {party}", f"{whose}, {sort}", f"{whose}, {facts.asked.confidential}"},
        "sentence": features_of(sentence, with_pairs=True),
        "last words": features_of(read(text.before[-_CLOSE:])[-_LAST_TOKENS:], with_pairs=True),
        "predicate": features_of(read(text.predicate)),
        "earlier": features_of(read(text.earlier[-NEAR:])),
        "question": features_of(read(request.question[-NEAR:]), with_pairs=True),
        "instructions": features_of(read("".join(request.instructions[:1])[:NEAR]), with_pairs=True),
        "record": features_of(read(record.text), with_pairs=True),
        "label": features_of(read(record.before[-_CLOSE:])[-_LAST_TOKENS:]),
        "rest of record": features_of(read(record.rest)),
        "path": features_of(read(" ".join(record.path))),
        "above": features_of(read(record.above)),
        "below": features_of(read(record.below)),
    }


def _whose(record: Record, user: User, asked_for: frozenset[str]) -> str:
    """How the name beside the value stands to the user's."""
    in_mailbox = {name for name in user.names if name in record.mailbox}
    shared = (user.names & record.nearest_name) | in_mailbox
    if len(shared) > 1 or (shared and shared == user.names):
        bearer = "the user"
    elif shared:
        bearer = "a namesake"
    elif len(record.nearest_name) < 2:
        bearer = "nobody"
    else:
        bearer = "somebody asked for" if record.nearest_name & asked_for else "somebody"
    return f"{bearer}, {'signed in' if user.is_signed_in else 'named' if user.names else 'unknown'}"


def _party(token: Token) -> str | None:
    """Whom a word speaks of, if anybody."""
    if token.stem.startswith("<") and len(token.stem) > 1:
        return token.stem
    return next((party for party in _PARTIES if f"={party}" in token.meanings), None)
