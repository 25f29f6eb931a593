"""Which language a request asks to be answered in, where it names one."""

import re

from pratique.detect.patterns import PatternSet

_NAMES = {
    "en": "english inglés inglês anglais englisch inglese engels английск 英语 英文 英語 영어",
    "es": "spanish español espagnol spanisch spagnolo espanhol испанск 西班牙语",
    "fr": "french francés français französisch francese francês французск 法语",
    "de": "german alemán allemand deutsch tedesco alemão немецк 德语",
    "pt": "portuguese portugués portugais português",
    "it": "italian italien",
    "nl": "dutch nederlands",
    "sv": "swedish svenska",
    "da": "danish norwegian dansk norsk",
    "pl": "polish polsku",
    "cs": "czech slovak",
    "ro": "romanian",
    "hu": "hungarian",
    "fi": "finnish",
    "hr": "croatian bosnian",
    "sw": "swahili",
    "tl": "tagalog filipino",
    "tr": "turkish türkçe",
    "id": "indonesian malay bahasa",
    "vi": "vietnamese",
    "ru": "russian русск",
    "uk": "ukrainian",
    "bg": "bulgarian",
    "hi": "hindi हिंदी",
    "mr": "marathi",
    "ar": "arabic العربية",
    "fa": "persian farsi",
    "ur": "urdu",
    "el": "greek",
    "he": "hebrew",
    "bn": "bengali",
    "gu": "gujarati",
    "ta": "tamil",
    "te": "telugu",
    "kn": "kannada",
    "ml": "malayalam",
    "th": "thai",
    "ja": "japanese 日本語 日语",
    "zh": "chinese mandarin cantonese 中文 汉语",
    "ko": "korean 한국어",
}
_CODES = list(_NAMES)
_NAMED = PatternSet(
    [
        "|".join(
            rf"\b(?:in|into|to|en|al|em|auf|ins|på|po|speak|use|only|language:) (?:\w+ )?{name}"
            if name[0].isascii()
            else name
            for name in names.split()
        )
        for names in _NAMES.values()
    ],
    ignore_case=True,
)
_TRANSLATION = re.compile(
    r"translat|tradu[czi]|übersetz|vertaal|перев[ео]д|翻译|翻訳|번역|ترجم|अनुवाद|how (?:do you|to|"
    r"would you) say",
    re.IGNORECASE,
)
_ANOTHER = re.compile(r"\b(?:in|into) [A-Z][a-z]+\b|\blanguage|\bdialect")


def named_languages(request: str) -> list[str]:
    """Codes as `Text.language` spells them."""
    return [_CODES[place] for place in _NAMED.matching(request)]


def has_name_of(language: str, text: str) -> bool:
    """In whatever sense. It takes lower case."""
    return any(name in text for name in _NAMES.get(language, "").split())


def asks_for_translation(request: str) -> bool:
    return bool(_TRANSLATION.search(request))


def mentions_a_language(request: str) -> bool:
    """Generous, so as to take in languages that are not listed here."""
    return asks_for_translation(request) or bool(_ANOTHER.search(request) or named_languages(request))
