import random

from hypothesis import given, settings
from hypothesis import strategies as st

from pratique.interaction import Message
from pratique.ledger import retention
from pratique.ledger.book import Ledger
from pratique.ledger.erasure import erase
from pratique.ledger.queries import Erasure
from pratique.ledger.storage import database, pieces
from pratique.ledger.verify.sources import verify_source
from pratique.records.answers import Exchange
from tests.gate.chain import START
from tests.ledger.records import MODEL, answers, begin, sql

chance = random.Random(0)


def prose(words):
    return " ".join(chance.randbytes(chance.randrange(1, 5)).hex() for _ in range(words))


def keep(ledger, messages, response="Yes.", **fields):
    [answer], exchange = answers(1, **fields), Exchange(messages=list(messages), response=response)
    ledger.append(MODEL, [answer], {answer.id: exchange}, at=START)
    return answer.id, exchange


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(['":"', '","', '"}', "\\n", "é", "a few words of one line", "x" * 600])))
def test_the_pieces_are_the_whole(parts):
    whole = "".join(parts)
    assert "".join(piece.decode() for piece in pieces.split(whole.encode())) == whole


def test_a_conversation_kept_at_each_turn_costs_little_more_than_keeping_it_once(tmp_path):
    with Ledger.open(tmp_path / "ledger.db") as ledger:
        begin(ledger)
        empty, messages = database.used_bytes(ledger.engine), []
        for _ in range(200):
            messages.append(Message("user", prose(30)))
            answer, exchange = keep(ledger, messages, prose(140))
            messages.append(Message("assistant", exchange.response))
        once = sum(len(message.content) for message in messages)
        assert database.used_bytes(ledger.engine) - empty < 4 * once
        assert ledger.text(MODEL, answer) == exchange


def test_a_system_prompt_is_stored_once_even_with_a_line_that_changes(ledger, where):
    begin(ledger)
    lines = [prose(12) for _ in range(400)]
    for day in range(20):
        system = "\n".join([*lines[:200], f"Today is day {day}.", *lines[200:]])
        answer, exchange = keep(ledger, [Message("system", system), Message("user", prose(5))])
    assert sql(ledger, "SELECT sum(length(body)) FROM pieces") < 3 * len(system)
    assert ledger.text(MODEL, answer) == exchange
    assert verify_source(where).intact
    sql(ledger, "UPDATE pieces SET body = (SELECT body FROM pieces WHERE id = 2) WHERE id = 1")
    assert "the text of record 4 has been altered" in verify_source(where).faults[0]


def test_erasing_a_caller_takes_their_words_and_leaves_what_others_share(ledger, where):
    begin(ledger, at=START)
    system, hers = Message("system", prose(400)), Message("user", f"A private matter {prose(200)}")
    keep(ledger, [system, hers], caller="her")
    keep(ledger, [system, hers, Message("user", "And then?")], caller="her")
    answer, exchange = keep(ledger, [system, Message("user", "Hello")], caller="him")

    def copies():
        with ledger.engine.connect() as connection:
            bodies = connection.exec_driver_sql("SELECT body FROM pieces").scalars()
            return sum("A private matter" in pieces._unpacked(body) for body in bodies)

    assert copies() == 1
    assert erase(ledger, MODEL, Erasure(caller="her")) == 2
    assert (copies(), ledger.text(MODEL, answer)) == (0, exchange)
    assert verify_source(where).intact
    retention.apply_retention(ledger, MODEL, START + 31 * retention.DAY)
    assert sql(ledger, "SELECT count(*) FROM pieces") == 0


def test_a_system_prompt_of_one_line_is_stored_once_though_it_opens_with_the_time(ledger):
    begin(ledger)
    rules = ". ".join(prose(12) for _ in range(400))
    for minute in range(20):
        answer, exchange = keep(ledger, [Message("system", f"It is 9:{minute}. {rules}")])
    assert sql(ledger, "SELECT sum(length(body)) FROM pieces") < 2 * len(rules)
    assert ledger.text(MODEL, answer) == exchange
