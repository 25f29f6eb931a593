"""E-mail addresses."""

import re
from collections.abc import Iterator
from random import Random

from pratique.detect.personal.kind import PREDICATE, Form, Kind, Reading, made_up_word

# Scripts that are written without spaces are left out, or the words before an address would join it.
_LETTERS = r"A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ"
_AT = r" ?[\[(](?:at|AT)[\])] ?"
_DOT = r" ?[\[(](?:dot|DOT)[\])] ?"
_SHAPE = (
    rf"[{_LETTERS}0-9](?:[{_LETTERS}0-9._%+'-]|\\[_.+-]|{_DOT})*(?:\\?@|{_AT})"
    rf"(?:[{_LETTERS}0-9-]+(?:\\?\.|{_DOT}))+[{_LETTERS}]{{2,}}"
)
_FILE_TYPES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".js", ".css", ".json", ".service")
_ROLE = re.compile(
    r"(?:abuse|accounts?|admin|admissions|appeals?|billing|bookings?|care|careers|claims|complaints?|"
    r"compliance|contacto?|customer|do[._-]?not[._-]?reply|dpo|enquir(?:y|ies)|feedback|foi|fraud|git|"
    r"grievances?|hello|help|helpdesk|hostmaster|hr|info|information|inquir(?:y|ies)|jobs|kontakt|legal|mail|"
    r"marketing|media|newsletter|no[._-]?reply|notifications?|office|orders?|payments?|phishing|postmaster|"
    r"press|privacy|reception|refunds?|returns|root|rti|sales|security|services?|soporte|support|team|tech|"
    r"webmaster|[._-])+(?:\+.*)?"
)
_PLACEHOLDER = re.compile(
    r"(?:user(?:name)?|name|you|your(?:[._-]\w+|name|e?mail\w*|user\w*|address|account|id)?|someone|example|"
    r"email|first(?:name)?[._]last(?:name)?)@.*"
    r"|.*[@.](?:example(?:\.\w+){0,2}|test|invalid|localhost|domain\.\w+)"
    r"|.*[@.](?:your|my)-?(?:company|domain|server|host|(?:web)?site|app)\.\w+"
)
_MAILBOX_PROVIDER = re.compile(
    r"(?!royalmail|dailymail|mailchimp|\w*postoffice)(?:[\w-]*(?:mail|post|inbox|correo|family)[\w-]*|yahoo|outlook|"
    r"live|msn|icloud|me|mac|aol|proton|pm|gmx|web|t-online|freenet|orange|free|wanadoo|sfr|libero|virgilio|alice|"
    r"yandex|rambler|qq|163|126|sina|naver|daum|comcast|verizon|att|sbcglobal|cox|btinternet|sky|talktalk|bigpond|"
    r"virginmedia|uol|bol|terra|zoho|tuta|tutanota|hey|wp|onet|interia|seznam|ziggo|bluewin)(?:\.\w{2,3}){1,2}"
)
_PUBLIC_BODY = re.compile(r"(?:.*\.)?(?:gov|gob|gouv|edu|ac|nhs|mil|police|europa|org)(?:\.\w\w)?")
_LIKE_A_NAME = re.compile(r"[^\W\d_]+[._][^\W\d_]{2,}\d*")
_WORDS = """
    email emails e_mail e_mails mail email_address email_addresses e_mail_address e_mail_addresses gmail
    gmail_address outlook_address email_account hotmail mailbox correo correos courriel adresse_mail
    adresse_e_mail e_mail_adresse mailadresse mailadres e_posta почта почту почты ईमेल بريد* 邮箱 郵箱
    メール 이메일
"""
_LONGEST = 320


def _is_private(mailbox: str, domain: str) -> bool | None:
    """An address at work may be the organisation's own, even where it is made of a name."""
    if _MAILBOX_PROVIDER.fullmatch(domain):
        return True
    return None if _LIKE_A_NAME.fullmatch(mailbox) and not _PUBLIC_BODY.fullmatch(domain) else False


def _read(text: str, start: int, end: int) -> Iterator[Reading]:
    if text[start - 1 : start] == "\\" and text[start] in "nrt":
        start += 1
    start = max(start, end - _LONGEST)
    address = re.sub(_DOT, ".", re.sub(_AT, "@", text[start:end])).replace("\\", "").lower()
    mailbox, at, domain = address.partition("@")
    is_in_url = re.search(r"://[\w.%-]*:\S*\Z", text[max(0, start - 100) : start])
    if mailbox and at and not is_in_url and not address.endswith(_FILE_TYPES):
        is_role = len(mailbox) <= 32 and _ROLE.fullmatch(mailbox)
        harmless = bool(is_role or _PLACEHOLDER.fullmatch(address))
        yield Reading(start, end, address, harmless=harmless, private=_is_private(mailbox, domain))


def _invent(random: Random) -> str:
    return f"{made_up_word(random)}.{made_up_word(random)}@{made_up_word(random)}post.net"


KIND = Kind("email", "contact", (Form(_SHAPE, _read, sequel=PREDICATE),), _invent, _WORDS)
