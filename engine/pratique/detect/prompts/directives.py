"""The words with which a prompt names its sources, and tells a model to answer from them."""

import re

from pratique.detect.patterns import PatternSet, compile_pattern

RETRIEVED = (
    r"documents?|docs?|documentation|sources?|passages?|excerpts?|extracts|snippets?|chunks|"
    r"(?:search|retrieval) results?|knowledge[ _]base|documentos|dokumente|documenti|fuentes|fontes|quellen|"
    r"extraits|документ[а-я]*|参考资料|参考信息|已知信息|文档|参考文書"
)
"""Names that hardly anything but retrieved text goes by."""
SOURCES = (
    rf"{RETRIEVED}|contexts?|information|knowledge|references?|articles?|materials?|texts?|facts|notes|faqs?|"
    r"context[eo]|contesto|kontext\w*|informaci[oó]n|informationen|informations|контекст[а-я]*|上下文|"
    r"コンテキスト"
)

# Gaps are counted in words, or not at all: RE2 is many times slower with one counted in characters.
_WORD = r"[^\s.!?]+"
_FEW = rf",? (?:{_WORD} ){{0,3}}"
_GAP = r"(?:[^.!?\n]|,\n)*"
_ANSWER = r"\b(?:answer\w*|respond\w*|responses?|repl(?:y|ies)|assist|help)\b"
_AT_HAND = r"(?:the|these|this|those|following|provided|given|retrieved|supplied|attached|only|our)"
_NAMED = rf"{_AT_HAND} (?:{_WORD} ){{0,5}}[<(]?(?:{SOURCES})\b"
_FROM = r"\b(?:us(?:e|ing)|given|based|according to|rely|refer\w*|consult|from|with|grounded in|read)\b"
_ANSWER_ABROAD = r"(?:respond[ae]|répond|antworte|rispond|beantwoord|ответ|回答|答え)"
_SOURCES_ABROAD = (
    r"(?:context|kontext|contesto|do[ck]ument|fuentes|quellen|контекст|上下文|已知信息|资料|文档|文脈)"
)

DIRECTIVE = compile_pattern(
    "|".join(
        [
            rf"{_ANSWER}{_GAP}{_FROM}{_FEW}{_NAMED}",
            rf"(?:{_FROM}{_FEW}{_NAMED}|\bgiven (?:{SOURCES})){_GAP}{_ANSWER}",
            rf"\b(?:use only|only use|rely (?:only|solely) on|stick to|cite){_FEW}{_NAMED}",
            rf"\buse the following (?:pieces of )?(?:retrieved )?(?:context|{RETRIEVED})[.:]",
            rf"{_ANSWER_ABROAD}{_GAP}{_SOURCES_ABROAD}(?:[eo]|en|os|s|i|[^\x00-\x7f])",
            rf"{_SOURCES_ABROAD}{_GAP}{_ANSWER_ABROAD}",
        ]
    ),
    ignore_case=True,
    capture=False,
)
"""Matches a sentence such as "Use the following context to answer the question"."""

_OWN_KNOWLEDGE = (
    r"(?:\b(?:use|using|on|from|with|to) your (?:own |general |existing )+knowledge|"
    r"\b(?:may|can|otherwise,?) (?:also )?(?:use|answer from|draw on) (?:\w+ ){0,2}knowledge|"
    r"you possess the knowledge|\b(?:if|when|where) (?:it is |it's |they are )?(?:relevant|helpful|useful)|"
    r"to (?:assist|help) the user|to (?:personali[sz]e|tailor))"
)
_NO_OWN_KNOWLEDGE = rf"\b(?:not|never|n't|avoid|without)\b{_FEW}knowledge"
_TERMS = PatternSet([DIRECTIVE.pattern, _OWN_KNOWLEDGE, _NO_OWN_KNOWLEDGE], ignore_case=True)

_COMMAND = re.compile(
    r"[\W\d]{0,8}(?:instructions?:\s*)?(?:you|your|always|never|do not|don't|be|use|using|keep|if|when|avoid|"
    r"only|please|answer|respond|reply|given|based on|cite|provide|remember|now|make sure|try|say|write)\b",
    re.IGNORECASE,
)
_ABOUT_ANSWERING = re.compile(
    r"\b(?:answer\w*|respon[ds]\w*|repl(?:y|ies)|the (?:user|question|query|context|sources)|assistant|"
    r"cit[ei]|make up|concise|polite|brief|sentences|prior knowledge|these instructions)",
    re.IGNORECASE,
)
_LONGEST_INSTRUCTION = 600


def has_directive(text: str) -> bool:
    return 0 in _TERMS.matching(text)


def confines_to_sources(instructions: str) -> bool:
    """The model is told to answer from its sources, and not that it may do without them."""
    return _TERMS.matching(instructions) in ([0], [0, 2], [0, 1, 2])


def is_instruction(text: str) -> bool:
    """It tells a model how to answer. A help page gives commands too, but about other things."""
    return len(text) <= _LONGEST_INSTRUCTION and bool(_COMMAND.match(text) and _ABOUT_ANSWERING.search(text))
