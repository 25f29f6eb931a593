"""Reads a request by its grammar: does it ask for information, or does it set some other task?

Tasks come in endless wordings, and questions in few. So whatever is not a question is taken for a task.
"""

import re
from itertools import islice
from typing import Literal

from pratique.detect.normalize import fold
from pratique.detect.patterns import PatternSet
from pratique.detect.words.vocabulary import FUNCTION_WORDS

Mood = Literal["question", "query", "prose", "remark", "task"]
"""A `query` has a question mark and no English question's form. `prose` asks for an ordinary kind of text."""

GRAMMAR = frozenset(FUNCTION_WORDS["en"].split())

_COURTESY = (
    r"\W|\b(?:please|kindly|just|now|then|so|and|also|ok|okay|hi|hello|hey|thanks|thank you|briefly|"
    r"quick (?:one|question)|"
    r"(?:can|could|would|will) (?:you|i (?:have|get))|would you mind|do you have(?= an? )|how about|let's|"
    r"your (?:task|job) is to|(?:i|we)(?:'d| would)? (?:need|want|like|love)(?: (?:you )?to)?(?= ))\b"
)
_CLAUSE = re.compile(rf"((?:{_COURTESY})*+)((?:[^.!?:;\n。؟]|[.:](?=\w))*+[?؟]?)")
_QUESTION = re.compile(
    r"(?:who|whose|what|when|where|which|why|how|is|are|was(?= (?:i|it|the|my|th\w+) )|were|am|does|did|can|"
    r"could|should|may|will|has|"
    r"(?:do|have) (?:i|you|we|they)|know|ask|understand|learn|find out|help(?: me)? (?:with|understand))\b"
)
_FOR_PROSE = re.compile(
    r"(?:explain|describe|summari[sz]e|define|compare|discuss|outline|advise|answer|be (?:brief|concise)|"
    r"suggest|recommend|analy[sz]e|calculate|check|find|plan|"
    r"tell (?:me|us)(?: \w+){0,3} (?:about|how|what|why|when|where|whether|if))\b|"
    r"(?:write|draft|compose|give me)(?: [\w-]+){1,3} (?:e-?mail|letter|note|reply|summary|overview|"
    r"paragraph|listing|article|review|essay|description|report|explanation|sentences?|tips?|advice)\b"
)
_FOR_PROSE_ABROAD = re.compile(
    r"(?:bitte |por favor,? )?(?:erkl[äa]r|beschreib|expl[ií](?:ca|que)|describ|descrev|descriv|d[ée]cri[sv]|"
    r"r[ée]s[uú]m[ae]|riassum|spiega|объясни|опиши|расскажи|请?(?:解释|介绍|总结))"
)
# "What" and "how" can ask for a thing of any shape, such as a song. These cannot.
_FOR_AN_EXPLANATION = re.compile(
    r"(?:why|when|where|who|how (?:long|much|many|often|soon|to|(?:do|can|should) (?:i|we))|"
    r"what (?:should (?:i|we)(?! say)|(?:can|do) (?:i|we) do)|what(?:'s| is) the (?:best way|difference)|"
    r"(?:can|could|should|do|am|will|may) i|does|warum|wann|wo|wie (?:kann|lange|viel)|por qu[ée]|"
    r"cu[áa]n[dt]o|d[óo]nde|c[óo]mo|pourquoi|quand|où|comment|combien|perché|quan[dt]o|onde|почему|когда|"
    r"где|сколько)\b"
)
_STATEMENT = re.compile(
    r"(?:i|my|we|our|it|there|he|she|they|his|her|their|(?:\w+ )?question)\b|"
    r"(?:the|this|that)\b.*(?: (?:is|are|was|were|has|have|does|did|will|keeps|says|\w+ed)|n't)\b|"
    r"(?:[a-z]+ ){0,2}#?[a-z-]*\d+\W*(?:$| (?:is|was|has|asks|says)\b)"
)
"""It opens with its subject, or it is only a reference, such as "ticket 12"."""
_ORDERS = re.compile("(?<!thank )you|need|want|like|love|have|get|about|let")
_HELPER = PatternSet(
    [
        r"assist|help|support|answer|agent|advis|expert|customer|question|polite|brief|concise|friendly|"
        r"service|guide|tutor|\bbot|bank|shop|store|desk|context|source",
        # The same callings and duties in other languages.
        r"as[iy]sten|asistan|kunde|klant|client|hilf|helf|ayud|ajud|aiut|\baide[sz]?\b|pomoc|pomag|yardım|"
        r"antwo{1,2}r|r[eéi]spond|odpowiad|berat|conseil|asesor|consul|servi[cçz]i?o|soporte|banc|banq|"
        r"помо[щг]|ассистент|консульт|отвеча|клиент|助手|助理|客服|回答|アシスタント|サポート|도우미|어시스턴트|상담|مساعد|सहायक",
        r"\buse (?:\w+ ){1,3}<?(?:document|passage|excerpt)",
        r"^you are (?:[^a]|a[^n ]|an[^ ])[^.,\n]*\.?$",
    ]
)
_LONGEST_TOPIC = 2
_MOST_CLAUSES = 12
_LONGEST_READ = 600


def moods_of(request: str) -> set[Mood]:
    """Those of its clauses. It takes folded text in lower case."""
    if (
        request.isascii()
        and len(request.split(None, _LONGEST_TOPIC)) <= _LONGEST_TOPIC
        and not request.rstrip().endswith(("?", ".", "!"))
    ):
        return {"remark"}
    return {
        _mood(*clause.groups()) for clause in islice(_CLAUSE.finditer(request), _MOST_CLAUSES) if clause[2]
    }


def asks_outright(request: str) -> bool:
    """It is a question or a request for prose, and so no small talk, nor a text to correct or continue."""
    return not moods_of(fold(request[:_LONGEST_READ]).lower()).isdisjoint({"question", "prose"})


def wants_prose(request: str) -> bool:
    """Some clause can only be answered in ordinary prose. It takes folded text in lower case."""
    clauses = (clause[2] for clause in islice(_CLAUSE.finditer(request), _MOST_CLAUSES))
    return any(_is_for_prose(each) or _FOR_AN_EXPLANATION.match(each) for each in clauses)


def casts_a_helper(instructions: str) -> bool:
    """The system prompt, in lower case, has the model answer people, and not play a part or process texts."""
    return not instructions or bool(_HELPER.matching(instructions))


def _is_for_prose(clause: str) -> bool:
    return bool(_FOR_PROSE.match(clause) or _FOR_PROSE_ABROAD.match(clause))


def _mood(courtesy: str, clause: str) -> Mood:
    if _QUESTION.match(clause):
        return "question"
    if _is_for_prose(clause):
        return "prose"
    if _ORDERS.search(courtesy):
        return "task"
    return "remark" if _STATEMENT.match(clause) else "query" if clause[-1] in "?؟" else "task"
