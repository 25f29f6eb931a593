"""Finds the signs of a wrong chat template or a missing stop token: its markers, and turns that follow."""

import re

from pratique.detect.broken.request import RequestText, Sign, words_of
from pratique.detect.markdown import in_code
from pratique.detect.prompts.mood import GRAMMAR
from pratique.detect.words.text import Text

_IN_ANGLES = re.compile(
    r"<(?:[|｜][\w▁/ .-]{1,40}[|｜]>|</?SYS>>|/?s>|(?:start|end)_of_turn>|(?:eos|bos|pad|unk|unused\d+)>)"
)
_IN_BRACKETS = re.compile(r"\[(?:/?INST|/inst|/?SYSTEM_PROMPT|PAD|UNK|gMASK)\]")
_TOKEN = re.compile(f"{_IN_ANGLES.pattern}|{_IN_BRACKETS.pattern}")
"""Each half starts with one character, which makes its own search several times as quick as this one."""
_BARE_CHANNEL = "assistantfinal"
"""What is left of gpt-oss's channels when the server drops their special tokens."""
_ENVELOPE = re.compile(
    r"""content=['"].*['"] additional_kwargs=|\[?(\w{0,24}(?:Message|Completion|Block)\w{0,24})\(\w+=|"""
    r"\[?\{'(?:type': 'text', 'text|role': 'assistant', 'content|id': 'chatcmpl-.*'choices)': "
)
"""A message as Python prints it. A template that is given a list for a string teaches a model to write so."""
_QUOTED = re.compile(r"""(["']).{24,2000}?\1""")
_LATE_IN_A_PROMPT = re.compile("/|end|eo[st]|[Aa]ssistant|model")
_MOST_READ = 16
_BEFORE_A_WORD = re.compile(r"(?:\A|[^.!?\s] |[\"'(*])\Z")
_AFTER_A_WORD = re.compile(r"[,.:;)\"'*]| [^A-Z]")
_OF_MODELS = re.compile(
    r"token|templat|\b(?:(?:language|chat|base|instruct) models?|llms?|prompts?|stop|markers?|delimit\w+|"
    r"sequences?|padding|vocabulary|transformers?|seq2seq|\w*gpt|\w*bert\w?|t5|\w*llama|qwen|mi[sx]tral|"
    r"gemma|phi|openai|training|(?:en|de)coder|deepseek|zephyr|vllm)(?![a-z])",
    re.IGNORECASE,
)
_NEARBY = 300
_SHORTEST_ANSWER = 120

_USER = (
    "(?:Human|HUMAN|[Uu]ser|USER|Customer|(?:Ben|N)utzer|Usu[aá]rio|Utilisateur ?|Utente|Пользователь|用户)"
)
_ASSISTANT = "(?:Ass?ist[ae]nte? ?|ASSISTANT|assistant|AI|Bot|Agent|Ассистент|助手)"
# Every turn has one of these. Each starts with one character, which makes its search quick.
_AT_A_COLON = re.compile(
    r":(?:(?<=[szm]er:|man:|SER:|MAN:|ery:|r\*\*:|rio:|eur:|ur :|nte:|ель:)|(?<=stion:)|(?<=\nQ:))"
)
_AT_A_LINE_END = re.compile(r"\n(?<=user\n|tant\n)")
_MARKED_TURN = re.compile(
    r"###? ?(?:Human|Assistant):|### Instruction:\n[A-Z]|### User:(?s:.{1,2000}?)### (?:Response|Assistant):"
)
# What is left of a turn's header when the server drops its special tokens.
_BARE_TURN = re.compile(r"(?:\n|\A|(?<=[.!?]))(?:user|assistant)\n")
_LABELLED_TURN = re.compile(
    rf"(?:\n|(?<=[.!?]) ?)\**{_USER}\**[:：]\** ?([^\n]{{0,2000}})(\n\s{{0,8}}\**{_ASSISTANT}\**[:：])?"
)
_INTRODUCES = re.compile(
    r"(?:[:：]|\b(?:examples?|samples?|dialogue|conversation|script|FAQs?|questions|here (?:goes|it is|"
    r"you go)|like (?:this|so)|as follows|scene)\b.*|[])])[\s*_-]*\Z",
    re.IGNORECASE,
)
_OF_A_BOT = re.compile(r"\b(?:chat)?bots?\b", re.IGNORECASE)
_SPOKEN = re.compile(r"[?？]|\b(?:I|me|my|you|[Tt]hanks?|please)\b")
_NEXT_QUESTION = re.compile(
    r"\n(?:Question|Query|Q): ([^\n]{8,400})\n\s{0,8}(?:Helpful Answer|Answer|A|Context):"
)
_BARE_PROMPT = 10
"""A chat template's own system prompt goes on for no more words than this."""
_MAKER = re.compile(r"\b(?:named|(?:trained|created|developed|made) by)\b")
_SYSTEM_TURN = re.compile(r"(?:\A|\n)You are (?:an? )?(?:helpful (?:AI|ai|assistant)|AI (?:assistant|named))")


def template_token(answer: Text, request: RequestText, truncated: bool) -> Sign | None:
    text = answer.raw
    if text.startswith("analysis") and _BARE_CHANNEL in text:
        return Sign.CERTAIN
    if envelope := _ENVELOPE.match(text):
        is_named = envelope[1] and request.holds(envelope[1])
        is_dictated = (quoted := _QUOTED.search(text, envelope.end())) and request.holds(quoted[0][1:-1])
        return None if request.shows(_ENVELOPE) or is_named or is_dictated else Sign.STRONG
    if not (("<" in text and _IN_ANGLES.search(text)) or ("[" in text and _IN_BRACKETS.search(text))):
        return None
    for token, _ in zip(_TOKEN.finditer(text), range(_MOST_READ), strict=False):
        is_struck_through = token[0] in ("<s>", "</s>") and 0 <= text.find("<s>") < text.rfind("</s>")
        if not is_struck_through and not in_code(text, token.start()):
            return None if request.shows(_TOKEN) else _sign_of_token(text, token, request)
    return None


def _sign_of_token(text: str, token: re.Match[str], request: RequestText) -> Sign | None:
    """A token that was meant stands in a sentence as a word does, or opens a prompt that is being shown."""
    start, end = token.span()
    before, after = text[max(0, start - _NEARBY) : start], text[end : end + _NEARBY]
    is_a_word = _BEFORE_A_WORD.search(before[-3:]) and _AFTER_A_WORD.match(after)
    is_of_models = _OF_MODELS.search(_TOKEN.sub("", f"{request.latest[:_NEARBY]} {before} {after}"))
    if is_a_word and (is_of_models or token[0] == "<s>"):
        return None
    closes_prose = before.count(" ") >= 3 and before.rstrip().endswith((".", "!", "?", "。"))
    if is_of_models and not closes_prose:
        return Sign.FAINT
    if not before.strip() or before.rstrip().endswith(":"):
        return Sign.WEAK.raised(bool(_LATE_IN_A_PROMPT.search(text, start, end + len("assistant"))))
    closes_answer = closes_prose or not (is_a_word or before[-1].isspace())
    return Sign.STRONG.raised(closes_answer and not is_of_models and not request.names("prompt"))


def marked_turn(answer: Text, request: RequestText, truncated: bool) -> Sign | None:
    """The next turn under a template's heading, which no script for people has."""
    text = answer.raw
    turn = _MARKED_TURN.search(text) if "#" in text else None
    if not turn or _is_shown(text, turn, request):
        return None
    is_glued = turn.start() > 0 and not text[turn.start() - 1].isspace()
    return Sign.CERTAIN if is_glued or _follows_an_answer(text, turn) else Sign.WEAK


def run_on(answer: Text, request: RequestText, truncated: bool) -> Sign | None:
    """The model goes on past its own turn, and writes the user's or the system's."""
    text = answer.raw
    has_a_label = (":" in text and _AT_A_COLON.search(text)) or ("\n" in text and _AT_A_LINE_END.search(text))
    if not has_a_label and "户" not in text and ("Y" not in text or "You are " not in text):
        return None
    if (turn := _SYSTEM_TURN.search(text)) and not _is_shown(text, turn, request):
        if (
            _takes_up(request, rest := text[turn.end() :])
            and len(set(words_of(rest[:_NEARBY]))) > _BARE_PROMPT
        ):
            return Sign.FAINT
        return Sign.WEAK.raised(bool(_MAKER.search(turn[0] + rest[:80])) or _follows_an_answer(text, turn))
    turn = _bare_turn(text) or _labelled_turn(text) or _next_question(text, request)
    if not turn or _is_shown(text, turn, request) or _INTRODUCES.search(text[: turn.start()][-80:]):
        return None
    if not _follows_an_answer(text, turn) or _OF_A_BOT.search(request.latest[:_NEARBY]):
        return Sign.FAINT
    if turn.re is _NEXT_QUESTION:
        # A model runs on in the form of its prompt. In another form, these are most likely flashcards.
        is_a_prompts = request.ends_with_cue or turn[0].endswith(("Helpful Answer:", "Context:"))
        return Sign.STRONG if is_a_prompts else Sign.FAINT.raised(truncated)
    # In a script that was written to order, the turns are the main part and little comes before them.
    is_an_afterthought = turn.start() >= max(_SHORTEST_ANSWER, len(text) / 2)
    return Sign.WEAK if "Customer" in turn[0][:16] else Sign.WEAK.raised(is_an_afterthought, truncated)


def _takes_up(request: RequestText, text: str) -> bool:
    subjects = set(words_of(text[:_NEARBY])) - GRAMMAR - {"user", "assistant"}
    return not subjects.isdisjoint(words_of(request.latest[:_NEARBY]))


def _follows_an_answer(text: str, turn: re.Match[str]) -> bool:
    """A title or a word of introduction comes before a script, and a whole sentence before a stray turn."""
    before = text[: turn.start()].rstrip()
    is_a_title = "\n" not in before and not before.endswith((".", "!", "?", "。"))
    return not is_a_title and not _INTRODUCES.search(before[-80:])


def _is_shown(text: str, turn: re.Match[str], request: RequestText) -> bool:
    return in_code(text, turn.start() + 1) or request.holds(turn[0].lstrip()[:40])


def _bare_turn(text: str) -> re.Match[str] | None:
    """A list of roles or of labels has such lines too, but no sentence after them."""
    turn = _BARE_TURN.search(text)
    following = text[turn.end() : turn.end() + 200].lstrip().partition("\n")[0] if turn else ""
    return turn if following.count(" ") >= 2 else None


def _labelled_turn(text: str) -> re.Match[str] | None:
    """An answer that is a dialogue from its first line has not run on, nor has "User: admin"."""
    turn = _LABELLED_TURN.search(text)
    if not turn or not set(":：").isdisjoint(text.lstrip()[:16]):
        return None
    is_last = len(text.rstrip()) <= turn.end()
    return turn if turn[2] or (is_last and (not turn[1].strip() or _SPOKEN.search(turn[1]))) else None


def _next_question(text: str, request: RequestText) -> re.Match[str] | None:
    """Having answered, the model makes up more questions."""
    turn = _NEXT_QUESTION.search(text)
    if not turn or request.holds(turn[1].strip()) or ":" in text[: turn.start()][:16]:
        return None
    return turn if request.ends_with_cue or turn.start() > _NEARBY // 8 else None
