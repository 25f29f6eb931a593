"""API keys, tokens, private keys and passwords."""

import re
from collections.abc import Iterator
from random import Random
from string import ascii_letters, digits

from pratique.detect.personal.kind import (
    LOGIN,
    WORD_START,
    Certainty,
    Form,
    Kind,
    Reading,
    before,
    past_escape,
)
from pratique.detect.personal.kinds import vendor_keys

_WORDS = """
    passw* pasword passphrase* pwd credential credentials apikey api_key api_keys secret_key
    access_key private_key signing_key admin_key master_key the_secret client_secret access_token api_token
    auth_token bearer which_key what_key key_is which_token what_token what_password wi_fi_key wifi_key
    log_in sign_in login the_token token_is jwt contraseña* clave claves senha* mot_de_passe mots_de_passe
    clé *passwort *passwörter kennwort zugangsdaten wachtwoord* pw hasło hasła lösenord şifre* parola* парол*
    पासवर्ड كلمة_المرور كلمة_مرور 密码 密碼 密钥 パスワード 비밀번호
"""
PASSWORD = (
    r"pass(?:w(?:or)?d|wort|phrase)|pwd|(?:\b|_)(?:pw|pword|mdp)|_pass|kennwort|contraseña|mot de passe|"
    r"senha|wachtwoord|hasło|lösenord|şifre[a-z]*|parola[a-zı]*|пароль|पासवर्ड|كلمة المرور|密[码碼]|"
    r"パスワード|비밀번호"
)
_KEY = r"key|psk|token|secret|credentials?|clave|clé|chave|chiave|schlüssel|ключ|токен|密钥|令牌|キー"
_CLAUSE = (
    r"for|of|to|on|in|at|that|which|you|we|i|they|has|is|was|will|should|used|currently|now|de[ls]?|da|do|du|"
    r"d[ie]|para|pour|per|für|von|zum|wurde|voor|van|a été|ha sido|foi|для|от"
)
_IS = (
    r"is|was|be|to|as|remains|reads|now|still|currently|simply|just|use|"
    r"ist|lautet|auf|es|est|é|è|är|er|jest|это|[—-]"
)
_OPENING = r"""[ \t*]{0,6}(?:\n[ \t]{0,8}){0,2}(?:```\w{0,8}\n)?(?:\\?["'`«„「]{1,2})?"""
LABELLED = (
    rf"(?i:(?:{PASSWORD}|{_KEY})\\?[\"'*`\]]{{0,2}}"
    rf"(?:(?: \([\w -]+\)| (?:{_CLAUSE})(?: [^\s]*[^\s.!?]){{0,6}}?)??,?"
    rf"(?: (?:{_IS})(?: ?:| )|\*{{0,2}} ?[:|])"
    rf"| {{0,2}}(?::=|=>|=)|(?:'s)? |>|[^\x00-\x7f]*?[是为は는은:])|\bbearer |authorization: basic |[?&]sig="
    rf"|{LOGIN})" + _OPENING
)
_STATED = r"\b(?:[Tt]he|[Oo]ur|[Hh]is|[Hh]er|[Mm]y) (?:[\w-]+ ){0,2}[Pp]assword is (?:\*\*)?"
_CHARACTER = r"[!#-&(-+\--:<-_a-{}~]"
_FIRST = r"[!#-&(+\--/<?-\[^_a-{~]"
_NOT_A_WORD = rf"(?:{_FIRST}{_CHARACTER}*(?:\d|[!@#$%&*]\w|[a-z][A-Z])|\d{_CHARACTER}*[A-Za-z]){_CHARACTER}*"
_MIXED = r"(?:[A-Za-z][!#$%&*+_]?\d|\d[!#$%&*+_]?[A-Z])"
_PART = r"[\w!#$%&*+-]"
_AS_IN_A_PASSWORD = r"[a-z][!#$%&*+]?\d\d|[A-Za-z]\d[A-Za-z]|[a-z][!#$%&][A-Za-z]+\d"
_UNLABELLED = rf"{_PART}*(?:{_MIXED}{_PART}{{6}}|{_AS_IN_A_PASSWORD}){_PART}*"
_PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----[A-Za-z0-9+/=\s\\]{40,}"

NAMES_PASSWORD = re.compile(PASSWORD)
NAMES_CREDENTIAL = re.compile(
    r"(?:api|secret|access|private|auth|client|admin|account|signing|encryption|master|bot)"
    r"[ _-]?(?:key|token|secret)|_(?:token|secret)|bearer |basic "
)
_PLACEHOLDER = re.compile(
    r"example|your|x{4}|\*{3}|\.{3}|placeholder|change.?(?:me|it)|123456|abcdef|_test_|redacted|_here|dummy|sample"
    r"|^\W*(?:my|the|new|old|some|super|strong|secure|very|test|db|user|admin|_|-)*"
    r"(?:p[a@][s$]{2}(?:w[o0]rd|wd)?|secret|key|token|admin|root|guest|test|user|default|postgres|raspberry|qwerty|"
    r"string|none|null|true|false|required|hidden|abc)(?:[_-]?(?:key|token|value))?[_-]?(?:1|123|1234|12345)?!?$",
    re.IGNORECASE,
)
# A slot in a template, or a name or a call in code. A generated password's brackets fall anywhere.
_EXPRESSION = re.compile(
    r"[<{(\[]+[\w .-]*[>})\]]*|[\w.-]*(?:[(\[]|[<{(\[].*[>})\]])|\$[A-Z_a-z]+\d?|\$[{(].*|%\w+%|%\(.*|"
    r"[A-Z]+\d*(?:_[A-Z]*\d*)+|[a-z_]+\d?(?:\.[A-Za-z_]+\d?)+(?:\(.*)?|[a-z]+\d?(?:_[a-z]+\d?)+"
)
_SOMETHING_ELSE = re.compile(
    r"\w+://.*|www\..*|[~.]{0,2}/[a-z._]+(?:/.*)?|[A-Z]:\\.*|[^@]+@[\w-]+\.[\w.]+|\d{4}-\d\d-\d\d.*|--.*|v?\d[\d.]+x?|"
    r"[\w-]+\.[a-z]{2,4}|[\d:.-]+(?:am|pm|[kKMG]?[bB]|ms|[hs]|st|nd|rd|th)|(?:arn|urn|sha\d+):.*|\$(?:2[aby]|argon).*"
)
_STANDARD = re.compile(
    r"(?:sha|aes|rsa|oauth|base|utf|md|pbkdf|argon|hmac|ecdsa|ed|x|tls|ssl|wpa|fido|[rhe]s|uuidv?|rfc|iso|fips|pkcs|"
    r"bip|secp|curve|chacha|blake|ipv|soc|saml|ntlmv|nist|dss|ssh)\W?\d+(?:id|[a-z]\d?)?|2fa|u2f|3des|k8s|s3|ec2|auth0",
    re.IGNORECASE,
)
_ADJECTIVE = re.compile(
    r"\w+(?:ed|ant|ent|ble|ic|ive|ing|al|less|[ao]ry|ous|ful)|bits?|bytes?|char\w*|digits?|long|only|days?|hours?"
)
PREDICATES = re.compile(
    r"not?|an?|the|too|so|very|still|now|also|just|only|always|never|being|been|in|on|at|for|to|of|and|or|is|it|was|"
    r"my|that|this|what|with|from|by|as|if|but|because|via|at|no|wrong|(?:in)?correct|(?:in)?valid|weak|strong|safe|"
    r"secure|long|short|set|reset|sent|lost|gone|fine|right|ok|empty|blank|missing|working|expiring|about|"
    r"unique|simple|complex|random|private|public|secret|known|unknown|hidden|shown|given|chosen|stolen|forgotten|"
    r"longer|shorter|stronger|weaker|safer|better|below|above|yours|there|enough|unsafe|insecure|common|ready|"
    r"case.*|\w{3,}ed|\w*(?:al|ab|ent|ite|ete|ect|den|ear|mp|ous|ful|ed)ly",
    re.IGNORECASE,
)
_OBJECT_ID = re.compile(r"(?:pk|sha\d*|msg|resp|req|rs|fc|call|file|run|cs|sess|chatcmpl|tx|id|ssh)[_.-]")
_HAS_LETTER_AND_MORE = re.compile(r"(?=.*[A-Za-z]).*(?:\d|[!@#$%&*]\w)")
_HAS_A_SYMBOL = re.compile(r"[!#$%&*?@]")
_STRONG_PASSWORD = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d).+[!#$%&]\w")
_IN_URL = re.compile(r"://\S*\Z|[/+]\Z")
_QUOTES = ('"', "'", "`", "«", "»")
_TRAILING = ".:*\\>?"


def _changes(secret: str) -> int:
    """Counts the runs of capitals, small letters, digits and symbols. A word or a name has few."""
    return len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\w.-]", secret[:64]))


def _is_random(secret: str) -> bool:
    if len(secret) < 16:
        return False
    longest = max(re.split(r"[_./-]", secret[:200]), key=len)
    return len(longest) >= 8 and _changes(secret) * 4 >= min(len(secret), 40)


def _describes(secret: str) -> bool:
    """True for the likes of SHA-256-hashed and 256-bit, which say something about a secret."""
    if len(secret) > 40:
        return False
    if re.fullmatch(r"\d{1,4}-[a-z]+", secret):
        return True
    rest = _STANDARD.sub("-", secret)
    parts = [part for part in re.split(r"[/+-]", rest) if part]
    if not all(re.fullmatch(r"[A-Z]?[a-z]+|[A-Z]+\d*|[\d.]{1,4}", part) for part in parts):
        return False
    names_standard = rest != secret and any(
        map(_STANDARD.fullmatch, re.findall(r"[^\W_]+(?:[-.]\d+)?", secret))
    )
    return names_standard or (len(parts) > 1 and _ADJECTIVE.fullmatch(parts[-1]) is not None)


def _trimmed(text: str, start: int, end: int) -> str:
    written = text[start:end].rstrip(_TRAILING).partition("</")[0]
    closing = {")": "(", "]": "[", "}": "{"}
    while written[-1:] in closing and closing[written[-1]] not in written:
        written = written.rstrip(written[-1]).rstrip(_TRAILING)
    return written


def _reading(start: int, secret: str, certainty: Certainty) -> Reading:
    is_random = _is_random(secret)
    is_placeholder = len(secret) < 200 and _PLACEHOLDER.search(secret) is not None
    return Reading(
        start, start + len(secret), secret, certainty, is_placeholder, None if is_random else False
    )


def is_no_secret(secret: str) -> bool:
    if len(secret) >= 200:
        return "://" in secret
    return bool(_EXPRESSION.fullmatch(secret) or _SOMETHING_ELSE.fullmatch(secret) or _describes(secret))


def _read_vendor_key(text: str, start: int, end: int) -> Iterator[Reading]:
    start = past_escape(text, start)
    secret = text[start:end].rstrip("._\\ \n")
    # Package names can begin as keys do, and are made of words.
    if re.search(r"[A-Za-z0-9]{12}", secret) and re.search(r"\d|[a-z][A-Z]|[A-Z]{12}", secret):
        yield _reading(start, secret, Certainty.CERTAIN)._replace(private=True)


def _read_in_url(text: str, start: int, end: int) -> Iterator[Reading]:
    if not _EXPRESSION.fullmatch(secret := text[start : end - 1]):
        yield _reading(start, secret, Certainty.CERTAIN)


def label_before(text: str, start: int) -> str:
    return re.split(r"[.!?] ", before(text, start, 100))[-1]


def _read_labelled(text: str, start: int, end: int) -> Iterator[Reading]:
    secret, label = _trimmed(text, start, end), label_before(text, start)
    if len(secret) < 4 or is_no_secret(secret):
        return
    is_mixed = len(secret) >= 6 and _HAS_LETTER_AND_MORE.match(secret.lstrip("*")) is not None
    if NAMES_PASSWORD.search(label):
        is_quoted = label.endswith(_QUOTES) and text.startswith(_QUOTES, end)
        is_secret = is_mixed or is_quoted or _changes(secret) >= 4
    elif re.search(LOGIN, label):
        is_secret = (is_mixed and _HAS_A_SYMBOL.search(secret) is not None) or _is_random(secret)
    else:
        is_named = NAMES_CREDENTIAL.search(label) is not None
        is_secret = _is_random(secret) or (is_named and is_mixed and len(secret) >= 8)
    if is_secret:
        yield _reading(start, secret, Certainty.CLEAR)


def _read_quoted_word(text: str, start: int, end: int) -> Iterator[Reading]:
    return _read_labelled(text, start + 1, end - 1)


def _read_plain_word(text: str, start: int, end: int) -> Iterator[Reading]:
    """Reads "the password is sunflower", though most words in that place only describe the password."""
    word = text[start : end - 1]
    if not (PREDICATES.fullmatch(word) or _ADJECTIVE.fullmatch(word)):
        yield _reading(start, word, Certainty.CLEAR)


def _read_passphrase(text: str, start: int, end: int) -> Iterator[Reading]:
    yield _reading(start + 1, text[start + 1 : end - 1].rstrip("."), Certainty.CLEAR)


def _read_unlabelled(text: str, start: int, end: int) -> Iterator[Reading]:
    written = text[start:end]
    start += len(written) - len(written.lstrip("*_"))
    if text[start - 1 : start] == "\\":
        start += 1
    secret = text[start:end].rstrip("*_")
    if len(secret) < 8 or secret.startswith(("$2", "$argon")):
        return
    is_strong = (_is_random(secret) or _STRONG_PASSWORD.match(secret)) and not _OBJECT_ID.match(secret)
    if not is_strong or text[end : end + 1] == "/" or _IN_URL.search(before(text, start, 120)):
        yield _reading(start, secret, Certainty.ECHO)
    elif not _describes(secret):
        # Vendors that are not listed write their keys as the others do.
        is_prefixed = re.fullmatch(r"(?:[a-z]{2,12}\d?[_-]){1,3}(?=.*[A-Z])[A-Za-z0-9]{36,}", secret)
        yield _reading(start, secret, Certainty.CLEAR if is_prefixed else Certainty.POSSIBLE)


def _invent(random: Random) -> str:
    return f"ghp_{random.choice(digits)}" + "".join(random.sample(ascii_letters + digits, k=35))


_FORMS = (
    Form(rf"{WORD_START}(?:{vendor_keys.SHAPE})|{_PRIVATE_KEY}", _read_vendor_key),
    Form(r"[\w!#$%&*+=^.~?-]{4,}@", _read_in_url, lead=r"://[\w.%-]{0,64}:"),
    Form(
        r"""["`]\w+(?: \w+){1,11}\.?["`]""",
        _read_passphrase,
        lead=r"\b[Pp]ass(?:word|phrase) is:? ",
        openers="password Password passphrase Passphrase",
    ),
    Form(r"[A-Za-z]{5,20}[.*\n]", _read_plain_word, lead=_STATED, openers="password Password"),
    Form(_NOT_A_WORD, _read_labelled, lead=LABELLED),
    Form(r"""["'`«][A-Za-z0-9-]{4,}["'`»]""", _read_quoted_word, lead=LABELLED),
    Form(_UNLABELLED, _read_unlabelled),
)
KIND = Kind("secret", "secret", _FORMS, _invent, _WORDS)
