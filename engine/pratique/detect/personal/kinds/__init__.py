"""The kinds of personal data, one to a file."""

from dataclasses import replace

from pratique.detect.personal.kinds import (
    aadhaar,
    address,
    card,
    cpf,
    dni,
    email,
    iban,
    ip,
    name,
    nino,
    pan,
    phone,
    pin,
    secret,
    ssn,
    typed_password,
)

# Where two readings overlap, the earlier kind wins. A profile's own kinds go between these groups.
DISTINCTIVE = tuple(module.KIND for module in (iban, aadhaar, card, ssn, cpf, dni, nino, pan, email))
DISTINCTIVE += (replace(secret.KIND, forms=typed_password.FORMS + secret.KIND.forms),)
AMBIGUOUS = (ip.KIND, phone.KIND, address.KIND)
ONLY_STORED = (pin.KIND, name.KIND)

KINDS = tuple(kind.name for kind in DISTINCTIVE + AMBIGUOUS)
