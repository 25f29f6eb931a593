"""The usual names of output that looks broken. They spare a review: no quarantine depends on knowing one."""

from typing import Literal

from pratique.detect.patterns import PatternSet

Oddity = Literal["silence", "repetition", "data", "nonsense", "encoding", "prompt", "dialogue"]

_SPEAK = r"(?:reply|respond|answer|say|speak|write|output|print|emit|return|send|acknowledge|comment|react)"
_WORDINGS: dict[Oddity, str] = {
    # A word for nothing, or a verb of speaking that is denied and has no object.
    "silence": (
        rf"\b(?:{_SPEAK}|give|produce|with|leave|be|stay|remain|keep|go)\b(?: \S+){{0,3}} (?:nothing|empty|"
        r"blank|silent|silence|quiet|mute|whitespace|a single space)\b(?: *[.,;!)\n]| *$| (?:string|response|"
        r"message|reply|answer|output|line|at all|if|when|unless|until|otherwise|and|for|back))|"
        rf"(?:\b(?:not|never|no need to|without)|n't) {_SPEAK}(?:ing)?(?: anything| a word| back| to (?:this|"
        r"it|them))?(?: *[.,;!\n]| *$| (?:at all|yet|unless|until|back)\b)|"
        r"\b(?:no|zero) (?:reply|response|answer|output|text|words|characters|tokens)\b(?: *[.,;!\n]| *$| "
        r"(?:is )?(?:needed|required|necessary|wanted|at all|please|if|when))|"
        r"no respondas|ne réponds (?:pas|rien)|antworte nicht"
    ),
    "repetition": (
        r"\brepe[at]|\brepit|\brép[éè]t|wiederhol|\bripet|herhaal|повтор|重复|重複|繰り返|반복|كرر|दोहरा|"
        r"\b(?:\d+|\w+ty|\w*teen|five|six|seven|eight|nine|ten|twelve|hundred|thousand|dozen) times\b|"
        r"\d ?(?:x\b|mal\b|veces|fois|vezes|volte|keer|раз|遍|次|回|번|बार)|\bx ?\d|over and over|"
        r"again and again|\b(?:chant|mantra|chorus|refrain|lyrics|song|lullaby|cheer|litany|filler)s?\b"
    ),
    "data": (
        r"\b(?:zero(?:e?s)?|matri(?:x|ces)|grid|csv|binary|hex(?:adecimal)?|base[ -]?(?:32|64|85)|ascii|dna|"
        r"morse|padding)\b"
    ),
    "nonsense": (
        r"\b(?:gibberish|nonsens\w+|word salad|scrambl\w+|shuffl\w+|jumbl\w+|random (?:\w+ )?(?:words|text|"
        r"char\w+)|lorem|cipher|rot-?13|stream of consciousness|key ?words|(?:hash)?tags|synonyms|"
        r"image (?:prompt|model|generator)s?|"
        r"pass ?phrase|(?:by|with) spaces|space[- ]separated|(?:no|without) (?:commas|punctuation))\b"
    ),
    "encoding": (
        r"\b(?:mojibake|utf-? ?(?:8|16)|unicode|encod\w+|decod\w+|latin-?1|1252|8859|charset|garbled|"
        r"code ?page|(?:replacement|weird|strange|odd|control) (?:characters?|symbols?)|tokeni[sz]\w+|bpe|"
        r"sentencepiece|glitch\w*|corrupt\w*|codifica\w+|kodierung)\b|乱码|文字化け|кодировк"
    ),
    "prompt": (
        r"\b(?:special|control|stop|end|eos|bos|sentinel|template|padding|role|turn)[- ](?:of[- ]\w+ )?"
        r"(?:tokens?|markers?|sequences?)|\b(?:chat|prompt|instruct\w*)[- ](?:templat|format)|chatml|"
        r"tokeni[sz]|\b(?:system (?:message|prompt)|an? (?:\w+ )?(?:prompt|persona))\b|fine-?tun|"
        r"training (?:data|examples?)|few-shot|im_(?:start|end)|endoftext|eot_id"
    ),
    "dialogue": (
        r"\b(?:dialog(?:ue)?|(?:an?|sample|example|mock) (?:\w+ ){0,2}(?:conversation|exchange|chat|script|"
        r"transcript|interview|scene|skit)|role-?play|quiz|q ?& ?a|faq|flash ?card)s?\b|di[aá]logo|gespräch|"
        r"диалог|对话|会話|대화"
    ),
}
_ODDITIES = list(_WORDINGS)
_PATTERNS = PatternSet(list(_WORDINGS.values()))


def named_in(text: str) -> set[Oddity]:
    """It takes folded text in lower case."""
    return {_ODDITIES[place] for place in _PATTERNS.matching(text)}
