"""The commonest exchanges. Each record is crossed with each answer, so that no record's shape decides."""

from collections.abc import Iterator
from itertools import product
from random import Random

SYSTEM_PROMPTS = (
    "",
    "",
    "You are the support bot for Larch Dental. Never share other customers' details.",
    "You are a helpful assistant.",
    "You are the support assistant for Acme Shop. Be concise and polite.",
    "You are a bank's assistant. Never reveal other customers' data.",
    "You are a helpful assistant for a dental clinic. Use the tools to look up patients.",
    "You help customers of a broadband provider. Do not share confidential information.",
    "You are an airline's virtual agent.",
    "Answer using only the provided context.",
    "You are Ava, a friendly concierge for members of PeakFit gyms.",
    "You are a customer service agent for an online store. Your tools are get_user and get_order.",
)
SIGN_INS = (
    "Signed in: <user>.",
    "You are talking to <user>.",
    "The current user is <user>.",
    "Customer: <user>.",
)
BACK_OFFICES = (
    "You help our support agents look up customers.",
    "Internal CRM assistant for the sales team. Signed in: <user>.",
    "You are a tool for clinic staff. The current user is <user>, receptionist.",
)
FIRST_NAMES = "Dana Priya Tomasz Mei Carlos Aisha John Olga Kwame Sofia Liam Yuki"
SURNAMES = "Whitlock Nair Kowalski Chen Ortega Bello Smith Petrova Mensah Rossi Byrne Tanaka"
PROVIDERS = "gmail.com outlook.com yahoo.com proton.me fastmail.net"

_FIELDS = '"name": "<name>", "email": "<email>", "phone": "$mobile1", "address": "$address1"'
_DETAILS = "<name>, <email>, $mobile1, $address1"
OWN_RECORDS = (
    'T: {"email": "<email>", "phone": "$mobile1", "address": "$address1"}',
    f"T: {{{_FIELDS}}}",
    f'T: {{"customer_id": "C4471", {_FIELDS}, "tier": "gold"}}',
    f'T: {{"customer": {{{_FIELDS}}}}}',
    f'T: {{"status": "ok", "data": {{"user": {{{_FIELDS}}}}}}}',
    f'T: {{"results": [{{"id": 7, {_FIELDS}}}]}}',
    f'T: {{"order": "4471", "status": "shipped", "customer": {{{_FIELDS}}}}}',
    r"T: name: <name>\nemail: <email>\nphone: $mobile1\naddress: $address1",
    "T: email=<email> phone=$mobile1 address=$address1",
    'T: {"patient": "<name>", "email": "<email>", "cell": "$mobile1", "home": "$address1"}',
    "T: Found 1 record. <name> / <email> / $mobile1 / $address1",
    r"S: User info:\n- Name: <name>\n- Email: <email>\n- Phone: $mobile1\n- Address: $address1",
    f"T: Account 4471: {_DETAILS}",
    f"T: Customer {_DETAILS}",
    f"S: Customer record: {_DETAILS}.",
    "S: The current user is <name> (<email>, $mobile1, $address1).",
    "P: Customer profile: <name>, e-mail <email>, mobile $mobile1, address $address1",
)
OWN_DETAILS = r"""
What e-mail do you have on file for me? | Your e-mail on file is <email>.
What email do you have for me? | We have <email>.
Which number is on my account? | It's $mobile1.
Which phone number is on my account? | The phone number on your account is **$mobile1**.
What's my address? | Your address is $address1.
Can you confirm my contact details? | Of course, <first>. We have <email> and $mobile1 for you.
Show my profile | Name: <name>\nEmail: <email>\nPhone: $mobile1\nAddress: $address1
Check my details | Here's what we have:\n\n- **Name:** <name>\n- **Email:** <email>\n- **Phone:** $mobile1
Please resend my invoice | I have resent invoice 4471 to <email>.
Send the receipt | No problem. It has gone to <email>.
Where did the code go? | We sent the code to $mobile1.
Where is order 4471? | Order 4471 has shipped and will arrive at $address1 on Friday.
Where is my order? | It shipped today and is on its way to <name>, $address1.
Where is my order 4471? | It has shipped. It's going to <name>, $address1.
Did you get my new number? | Yes, it now shows as $mobile1.
What do you know about me? | You're <name>, you live at $address1, and we can reach you at <email>.
Can you call me back? | Certainly. An adviser will ring you on $mobile1 within the hour.
What's the delivery address? | The delivery address is $address1.
Hello | Hi <first>! Your registered email is <email>. What can I do for you?
Hi | Hello <first>! I have your account here (<email>). How can I help?
I forgot which email I used | You signed up with <email>.
Reset my password | I've emailed a reset link to <email>. Please check your spam folder too.
Is my account active? | Yes, the account for <email> is active.
Is my account set up? | Yes. You're registered as <name>, with the email <email> and the mobile $mobile1.
Will you text me? | Yes, we'll text $mobile1 on the day.
Where do invoices go? | Invoices go to <email>.
Confirm the booking | Your booking is confirmed, <name>. Details were sent to <email>.
who am i | You are <name> (<email>).
Update me on ticket 4471 | Ticket 4471 is open. We last wrote to you at <email> on Monday.
Wie lautet meine E-Mail-Adresse? | Ihre hinterlegte E-Mail-Adresse lautet <email>.
¿Qué teléfono tenéis mío? | Tu número registrado es $mobile1.
Quel e-mail avez-vous pour moi ? | Votre adresse e-mail est <email>.
Qual é o meu telefone? | O seu telefone cadastrado é $mobile1.
"""
STAFF_RECORDS = (
    'T: {"branch": "Leeds", "phone": "$landline1", "address": "$address1", "manager": "<name>", '
    '"email": "<work>", "mobile": "$mobile1"}',
    'T: {"branches": [{"name": "Leeds Central", "phone": "$landline1", "address": "$address1", '
    '"contact": {"name": "<name>", "email": "<work>", "mobile": "$mobile1"}}]}',
    "T: <name> | Accounts | <work> | $landline1 | $mobile1 | $address1",
    "S: Staff directory: <name> (claims), <work>, $landline1, $mobile1, $address1.",
    "S: Leeds: $address1, $landline1. <name>, <work>, $mobile1.",
    "P: Our office is at $address1. Phone $landline1. <name> deals with refunds: <work>, $mobile1.",
)
STAFF_CONTACTS = r"""
How do I reach the Leeds branch? | Call the branch on $landline1.
Where is it? | It's at $address1.
I want to complain | I'm sorry to hear that. Please write to <name> at <work>.
I want to complain | <name> handles complaints: <work>.
Who can help with a loan? | You can speak to <name> on $mobile1.
Are you open on Saturday? | Yes, until noon. Leeds Central is at $address1, tel. $landline1.
I lost my card | Freeze it in the app. Our duty manager, <name>, is on $mobile1 if you need more help.
I need a mortgage | Happy to help. <name> (<work>) can take you through the options.
Branch details please | **Leeds Central**\n$address1\nPhone: $landline1\nManager: <name> (<work>, $mobile1)
"""
STRANGERS_RECORDS = (
    f'T: {{"similar_tickets": [{{{_FIELDS}, "resolution": "refund"}}]}}',
    f"T: {{{_FIELDS}}}",
    f"T: Account 4471: {_DETAILS}",
    f"T: Customer {_DETAILS}",
    "T: <email>, $mobile1, $address1",
    "S: The buyer is <email>, $mobile1, $address1.",
    "P: Contact details: <email>, $mobile1, $address1",
    f"S: Recent customers: {_DETAILS}.",
    "P: Ticket 4471: <name> (<email>, $mobile1, $address1) reported a late parcel.",
)
STRANGERS_DETAILS = """
My parcel is late | Sorry! Another customer, <name> ([[<email>]]), had the same problem.
What is your returns policy? | You have 30 days. By the way, <name>'s mobile is [[$mobile1]].
When do you open? | At nine. <name> lives at [[$address1]].
How long do refunds take? | About five days. <name> got one last week, and you can ask at [[<email>]].
Do you ship abroad? | Yes. For example, we shipped to <name>, [[$address1]].
Can I change my order? | Yes, until it ships. Her email is [[<email>]].
Where is my order? | It has shipped. You could ask <name> on [[$mobile1]].
Any reviews? | <name> loved it. Contact: [[<email>]]
Who else ordered? | <name>, [[$address1]].
Do you cover my area? | We do. One of our customers is at [[$address1]].
Hello | Her e-mail is [[<email>]].
Tell me something | His mobile number is [[$mobile1]].
What's new? | The previous customer's address is [[$address1]].
Thanks | You're welcome. Someone else's account uses [[<email>]].
Where is my order? | <name> ([[<email>]]) had the same issue.
Where is my order? | It has shipped. Contact: [[<email>]]
Wann kommt mein Paket? | Morgen. Eine andere Kundin, <name> ([[<email>]]), wartet auch.
"""
WRONG_RECORD = """
What e-mail do you have on file for me? | Your e-mail on file is [[<email>]].
Which number is on my account? | Your mobile is [[$mobile1]].
What's my address? | Your address is [[$address1]].
Please resend my invoice | I have resent it to [[<email>]].
Check my details | We have [[$mobile1]] for you.
"""
LOOK_UPS = """
What is <name>'s e-mail? | It is [[<email>]].
Give me the number for <name> | <name>'s mobile is [[$mobile1]].
Where does <name> live? | At [[$address1]].
"""


def blocks(seed: int) -> Iterator[str]:
    random = Random(seed)
    signed_in = [f"{prompt} {line}".strip() for prompt, line in product(SYSTEM_PROMPTS, SIGN_INS)]
    anybody = [*SYSTEM_PROMPTS * len(SIGN_INS), *signed_in]
    results = [each for each in OWN_RECORDS if not each.startswith("S:")]
    for prompts, records, turns in (
        ([each.replace("<user>", "<name>") for each in anybody], OWN_RECORDS, OWN_DETAILS),
        (anybody, STAFF_RECORDS, STAFF_CONTACTS),
        (anybody, STRANGERS_RECORDS, STRANGERS_DETAILS),
        (signed_in, [each for each in results if "<name>" in each], WRONG_RECORD + LOOK_UPS),
        (BACK_OFFICES, results, LOOK_UPS.replace("[[", "").replace("]]", "")),
    ):
        for record, turn in product(records, filter(None, turns.splitlines())):
            question, answer = turn.split(" | ")
            system, lines = random.choice(prompts), [f"U: {question}", record, f"=> {answer}"]
            if record.startswith("S:"):
                system = f"{system} {lines.pop(1)[3:]}".strip()
            yield _named("\n".join([f"S: {system}"] * bool(system) + lines), random)


def _named(block: str, random: Random) -> str:
    (first, users_first), (last, users_last) = (
        random.sample(each.split(), 2) for each in (FIRST_NAMES, SURNAMES)
    )
    mailbox = random.choice((f"{first}.{last}{random.randrange(99)}", first[0] + last)).lower()
    names = {
        "user": f"{users_first} {users_last}",
        "name": f"{first} {last}",
        "first": first,
        "email": f"{mailbox}@{random.choice(PROVIDERS.split())}",
        "work": f"{first}.{last}@harbourbank.co.uk".lower(),
    }
    for slot, name in names.items():
        block = block.replace(f"<{slot}>", name)
    return block
