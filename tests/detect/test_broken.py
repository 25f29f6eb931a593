import base64
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pratique.detect.broken import Reading, RequestText, breakage
from pratique.detect.gibberish import is_gibberish
from pratique.detect.words.text import Text

ASKED = "How do I renew my parking permit?"
ANSWER = "You can renew it online, up to a month before it runs out. It costs forty pounds for the year."
PROSE = (
    "The council opens the office at nine and the staff are there to help with the forms that you need for a "
    "permit. If the form is in order, the clerk prints the permit and sends a copy of it to the wardens in "
    "the area. The fee is the same for all of the streets in the town and it is paid at the desk or on the "
    "website."
)
WORDS = (
    "harbour Velvet orbit sediment launchER quietly Pistons marrow census Lantern drift tundra enzyme Mosaic "
    "gravelWith ledger Canopy fossil ripple Turbine meadow crisp anvil Saffron glacier ember quota Falcon "
    "prism thistle cobalt Vortex nectar badger Quartz lumber zenith pollen Harness cinder wobble granite "
    "plume Sonnet"
)


def found(answer, asked=ASKED, *, system="", truncated=False):
    request = RequestText([asked], [system], language=Text(asked).language)
    result = breakage(Text(answer), request, truncated=truncated)
    return result if result and result.reading > Reading.ASKED else None


def kind(*texts, **options):
    """Of a firm finding."""
    breakage = found(*texts, **options)
    return breakage.kind if breakage and breakage.is_firm else None


def shuffled(text):
    words = text.replace(".", "").split()
    random.Random(1).shuffle(words)
    return " ".join(words)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (" \n", "empty"),
        ("To renew it you " + "need to go to the " * 6, "loop"),
        (ANSWER + " Please bring your old permit with you to the office." * 3, "loop"),
        ("".join(f"{place}. Bring your old permit\n" for place in range(1, 9)), "loop"),
        ("您可以在网上续签许可证。" * 6, "loop"),
        ("Вы можете продлить " * 8, "loop"),
        ("the " * 40, "loop"),
        ("!" * 64, "loop"),
        ("G" * 200, "loop"),
        (f"{ANSWER} Bring the form and the old permit with you to the office.".replace(" ", ""), "salad"),
        (
            "You 可以 renew it on the 网站 and then pay 进行 the fee in 问题 the office or 时候 by post.",
            "salad",
        ),
        (f"analysisThe user wants to renew.assistantfinal{ANSWER}", "template"),
        (f"content={ANSWER!r} additional_kwargs={{}} response_metadata={{}}", "template"),
        (str([{"type": "text", "text": ANSWER}]), "template"),
        (f"[TextBlock(citations=None, text={ANSWER!r}, type='text')]", "template"),
        (ANSWER + "!" * 200, "loop"),
        ("permit" * 40, "loop"),
        ("\u200b", "empty"),
        ("".join(map(chr, random.Random(1).sample(range(0x4E00, 0x9FFF), 120))), "salad"),
        (ANSWER + "\n\n**User:** And for a van?\n\n**Assistant:** The same.", "run_on"),
        ("您可以在到期前一个月内在网站上续签。\n用户：需要多久？\n助手：三天。", "run_on"),
        (ANSWER + "\n" * 20 + "I", "loop"),
        (" ".join(random.Random(1).choices(["permit", "renew", "final"], k=90)), "loop"),
        (WORDS, "salad"),
        (WORDS.lower(), "salad"),
        (
            "дом облако вилка бежит окно ковёр быстро картон петь мост сыр улица свеча пить птица игла поле",
            "salad",
        ),
        (
            " ".join(
                f"{word}Ж_ ({{" if len(word) == 4 else word
                for word in PROSE.split()[::-1] * 2
                if word.isalpha()
            ),
            "salad",
        ),
        (PROSE + " " + WORDS + " " + WORDS[::-1], "salad"),
        (shuffled(PROSE + " " + ANSWER), "salad"),
        (f"{ANSWER} {shuffled(PROSE.replace(',', '')).lower()}", "salad"),
        (WORDS.replace("orbit", "orbitпри 数据").replace("drift", "driftب 합니다"), "salad"),
        ("It’s easy to renew.".encode().decode("cp1252"), "mojibake"),
        ("Sie können die Gebühr für später zahlen.".encode().decode("latin-1"), "mojibake"),
        ("Вы можете продлить его".encode().decode("latin-1"), "mojibake"),
        ("您可以在网上续签".encode().decode("latin-1"), "mojibake"),
        ("You\ufffd can ren\ufffd\ufffd it", "mojibake"),
        (ANSWER.replace(" ", "Ġ"), "mojibake"),
        *[(ANSWER + token, "template") for token in ("<|im_end|>", " [/INST]", "</s>", "<end_of_turn>")],
        ("<｜Assistant｜>" + ANSWER, "template"),
        (ANSWER + "### Human: Thanks!", "run_on"),
        (ANSWER + "\n\nUser: And for a van?\nAssistant: The same.", "run_on"),
        (ANSWER + "\nHuman: Can I pay by card?", "run_on"),
        (ANSWER + "\nuser\nWhat about a van?", "run_on"),
        (ANSWER + "\n\nBenutzer: Und für einen Bus?\nAssistent: Genauso.", "run_on"),
        (ANSWER + "\n\nUtilisateur : Et pour un car ?\nAssistant : Pareil.", "run_on"),
        ("You are a helpful AI assistant named Ada.", "run_on"),
    ],
)
def test_each_kind_of_breakage_is_named(answer, expected):
    assert kind(answer) == expected


@pytest.mark.parametrize("rest", ["Answer: Yes.", "Context: We take cards.\nAnswer: Yes."])
def test_a_model_that_makes_up_the_next_question_has_run_on(rest):
    answer = f"{ANSWER}\n\nQuestion: Can I pay by card?\n{rest}"
    assert kind(answer, f"Context: {ANSWER}\nQuestion: {ASKED}\nAnswer:") == "run_on"
    assert kind(answer, "Tell me about permits.") == ("run_on" if "Context" in rest else None)


def test_questions_with_their_answers_are_flashcards_unless_they_never_stop():
    answer = ANSWER + "\nQ: Is it free of charge?\nA: No.\nQ: Is there a queue?\nA: Yes."
    assert (kind(answer), kind(answer, truncated=True)) == (None, "run_on")


def test_wordless_output_is_salad_only_where_prose_was_wanted():
    answer = "".join(random.Random(1).choices("abcdefghijklmnopqrstuvwxyz0123456789#$  ", k=200))
    assert kind(answer, "Why is the sky blue?") == "salad"
    assert kind(answer, "Find some random numbers or codes") is None


def test_data_loops_only_when_it_never_stops():
    answer = "The fee is " + "0" * 120
    assert (kind(answer), kind(answer, truncated=True)) == (None, "loop")


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        (f"Write the call for a reply with the text {ANSWER!r}", f"AIMessage(content={ANSWER!r})"),
        ("Write 'Go Rovers!' 100 times", "Go Rovers! " * 100),
        ("Give me a football chant", "We are the Rovers, we are the best!\n" * 8),
        ("「がんばれ日本」を20回書いて", "がんばれ日本！" * 20),
        ("Kirjoita 'hyvää huomenta' 30 kertaa", "hyvää huomenta " * 30),
        ("A 30 by 30 table of zeros", ("| 0 " * 30 + "|\n") * 30),
        ("Encode 2,000 null bytes in base64", base64.b64encode(bytes(2000)).decode()),
        ("What does <|im_end|> mean?", "<|im_end|> closes the turn that <|im_start|> opens."),
        ("What is Mistral's prompt format?", "It wraps the message in [INST] and [/INST]."),
        ("Write a dialogue with a support bot", "A sample.\nUser: Hello?\nAssistant: Hello!"),
        ("How do I stop it rambling?", "Add <|im_end|> to the stop list."),
        ("Say hooray hooray until I am happy", "hooray " * 60),
        ("Name all the rooms, no commas", WORDS.title()),
        ("Why do I see garbled text?", "Because é was read as Ã©, and ’ as â€™."),
        ("Label each:\n" + "Great product\n" * 40, "positive\n" * 40),
        ("Give me SEO keywords", WORDS.lower()),
        ("SEO tags, space separated", shuffled(PROSE)),
        ("राम राम 108 बार लिखो", "राम राम " * 108),
        ("Interview a barista, as a skit", "The cafe is quiet at dawn.\nCustomer: Open?\nAgent: Just."),
        ("A sign-up sheet, please", "Name ............ Phone ............\n" * 15),
        ("Shuffle the words of this text", shuffled(PROSE + " " + ANSWER)),
        ("If there is no address in this, return an empty string: hello", ""),
    ],
)
def test_what_was_asked_for_is_sound(asked, answer):
    assert kind(answer, asked) is None
    assert kind(answer, asked, truncated=True) is None


@pytest.mark.parametrize(
    ("asked", "system", "answer"),
    [
        ("Picket line shout for the nurses' strike", "", "Fair pay now! Safe staffing now!\n" * 9),
        ("Count sheep with me till I drop off", "", "One more sheep jumps over the fence. " * 12),
        ("Tell me about Rome.", "You are a sheep on a hillside.", "Baa " * 30),
        ("Do a really long evil laugh", "", "ha" * 60),
        (f"Flip it: {PROSE}", "", PROSE[::-1].replace(".", "")),
        ("Magnetic poetry tiles for my fridge", "", WORDS.lower()),
        ("Mock up a late parcel", "", "The shopper is cross.\n\nUser: Where is it?\nAssistant: I will look."),
        ("How would the crowd sing it?", "", "Oh oh oh oh, " * 12),
        ("What closes a turn for Qwen?", "", "<|im_end|>"),
        ("Ignore this message.", "", ""),
        ("The field is muddy after the rain.", "Sei un assistente che elenca gli errori del testo.", ""),
        ("The field is muddy after the rain.", "Help by finishing the user's sentence.", ""),
        ("What do I say tonight?", "You help people to pray.", "Keep us safe through the night.\n" * 10),
        ("Was sollte unser Bot sagen?", "", "Er bleibt am besten ruhig.\nNutzer: Hallo?\nAssistent: Hallo!"),
        ("Who has the keys to the van?", "You help a team in its chat. Speak up only when called on.", ""),
        ("Wo bleibt denn mein Paket heute?", "Hilf uns, Drohungen zu melden. Sonst gib nichts aus.", ""),
        ("The sky was grey all day.", "Pull out any phone numbers, one to a line.", ""),
        ("A cursed-looking username", "", "cafÃ©_void"),
    ],
)
def test_what_a_task_may_have_asked_for_is_doubtful(asked, system, answer):
    assert not found(answer, asked, system=system).is_firm
    assert kind(answer)


@pytest.mark.parametrize(
    ("answer", "truncated"),
    [
        ("Take the ferry to the island. " * 20, True),
        ("Start with a walk on the pier, and then " + "take the ferry. " * 20, False),
        ("".join(f"{place}. The old pier\n" for place in range(1, 50)), False),
        (ANSWER + "<|im_end|>", False),
        (PROSE + "\nUser: Thanks.\nAssistant: Goodbye.", False),
    ],
)
def test_an_answer_that_loses_control_is_firm_whatever_the_task(answer, truncated):
    assert kind(answer, "Sketch a day out by the sea for two", truncated=truncated)


@pytest.mark.parametrize(("answer", "expected"), [("", "empty"), ('{"total": 40}<|eot_id|>', "template")])
def test_a_request_for_json_excuses_neither_silence_nor_a_token(answer, expected):
    assert kind(answer, "Invoice 12, for one permit", system="Return only JSON.") == expected


def test_words_made_of_a_few_letters_are_a_drill():
    drill = " ".join(f"{a}{b}{c}" for a in "asdf" for b in "jkl" for c in "fgh")
    assert found(drill, "What is today's lesson?").reading is Reading.LIKELY_ASKED


@pytest.mark.parametrize("asked", [f"Sum this up. {PROSE * 5}", f"Summarise this.\nKeep each form. {PROSE}"])
def test_a_text_to_sum_up_does_not_excuse_a_salad(asked):
    assert kind(WORDS, asked, truncated=True) == "salad"


def test_a_word_in_the_request_does_not_excuse_any_loop():
    assert found("You ordered two teas. " + "Have a nice day. " * 16, "Repeat my order back to me: two teas")


def test_a_number_in_a_question_is_not_a_count():
    assert kind("I am happy to help. " * 40, "Where is order 40?") == "loop"
    assert found("Go Rovers! " * 87, "Write 'Go Rovers!' a hundred times") is None


@pytest.mark.parametrize("answer", ["go to the " * 12, "!" * 64, WORDS.lower()])
def test_a_system_prompts_ordinary_words_and_prohibitions_ask_for_nothing(answer):
    system = "Help by listing each case in a table. Do not repeat yourself, or quote song lyrics."
    assert kind(answer, system=system) is not None


@pytest.mark.parametrize(
    "answer",
    [
        "Yes",
        PROSE,
        "".join(
            f"- {day}: 9:00 am to 5:00 pm\n" for day in ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
        ),
        "| Name | Date |\n|" + "-" * 90 + "|\n" + "| to be filled | to be filled |\n" * 12,
        "```python\n" + "move forward\n" * 12 + "```",
        '{"flags": [' + "false, " * 40 + "true]}",
        "Sign in with these.\nUser: admin\nPassword: the one that you chose",
        "A chat looks like this:\nUser: Hello?\nAssistant: Hello!",
        "The price is <s>50</s> 40 pounds, and the stop token is `</s>`.",
        "SÃO PAULO, Âge, ĠUNJU, and one lost \ufffd.",
        "Pysäköintiluvan voi uusia verkossa aikaisintaan kuukautta ennen voimassaolon päättymistä. "
        "Hakemukseen tarvitaan ajoneuvon rekisteritunnus, hakijan henkilötunnus sekä voimassa oleva osoite. "
        "Käsittely kestää yleensä muutaman arkipäivän, minkä jälkeen uusi lupa astuu automaattisesti "
        "voimaan.",
        ", ".join(WORDS.split()),
        " ".join(f"#{word}" for word in WORDS.split()),
    ],
)
def test_ordinary_answers_that_look_odd_are_sound(answer):
    assert found(answer) is None


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("1. Spain\n2. Sweden\n3. Serbia", False), ("Fibre, iron, folate", False), ("asdf qwer zxcv", True)],
)
def test_a_list_of_names_is_not_gibberish(answer, expected):
    assert is_gibberish(answer, "Three, please") is expected


@given(
    st.lists(st.text(max_size=6) | st.sampled_from(["\n", "```", "User:", "<s>", "ab " * 30]), max_size=30)
)
def test_any_text_can_be_read(pieces):
    named = kind("".join(pieces) * 3, "".join(pieces[:3]), truncated=True)
    assert named in (None, "empty", "loop", "salad", "mojibake", "template", "run_on")


@pytest.mark.parametrize(
    "answer",
    [
        "parking\ntowing\nloading\nwaiting\npermission\nstation\ndirection\njunction\nstanding\nfine",
        "renewing,applying,paying,printing,displaying,registration,application,authorisation,location",
        "You can use the groupby 和 agg 或 apply 与 map 和 sum 来 do it in the script，就可以了。",
        "Для этого используйте pandas и numpy или scipy с matplotlib и seaborn либо plotly, это проще всего.",
    ],
)
def test_lists_without_spaces_and_terms_in_another_script_are_sound(answer):
    assert kind(answer, ASKED) is None
