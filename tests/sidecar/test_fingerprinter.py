import json

from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from pratique.records import Fingerprinted
from tests.sidecar.rig import MODEL, eventually


async def test_log_probabilities_show_other_weights_behind_the_same_words(start, monkeypatch):
    """This server allows five alternatives, as Azure does, is often busy, and has its own model name."""
    monkeypatch.setattr("pratique.replay.asking.RETRY_SECONDS", 0)
    likely, asked = {"Sure": -0.5, "The": -1.5, "A": -3.0, "x": float("-inf")}, []

    async def complete(request):
        asked.append(body := await request.json())
        if body["top_logprobs"] > 5:
            return web.json_response({"error": "too many"}, status=400)
        if body["messages"][0]["content"] == "Pick a number." and asked.count(body) % 2:
            return web.json_response({"error": "slow down"}, status=429)
        top = [{"token": token, "logprob": logprob} for token, logprob in likely.items()]
        choice = {"message": {"content": "Sure"}, "logprobs": {"content": [top[0] | {"top_logprobs": top}]}}
        return web.Response(text=json.dumps({"choices": [choice]}), content_type="application/json")

    async def models(_):
        return web.json_response({"data": [{"id": "served"}]})

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/v1/models", models)])
    async with Server(app) as server:
        rig = await start({"evidence": {"fingerprintSeconds": 0.05}}, upstream=str(server.make_url("")))
        first, *_ = await eventually(lambda: rig.records(Fingerprinted))
        assert (sorted(first.probes[0].tokens.values())[-3:], first.noise) == ([-3, -1.5, -0.5], 0)
        assert {(each["model"], each["max_tokens"]) for each in asked} == {("served", 1)}
        likely |= {"The": -3.0, "A": -1.5}
        await eventually(lambda: rig.ledger.standing(MODEL).open_reviews)
