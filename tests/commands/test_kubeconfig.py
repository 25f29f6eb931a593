import json
import sys

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from pratique.errors import InputError
from pratique_operator.kube import connect


@pytest.fixture
def write(tmp_path):
    def written(name, user=None):
        path = tmp_path / name
        config = {
            "current-context": name,
            "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": name}}],
            "clusters": [{"name": name, "cluster": {"server": f"https://{name}.invalid"}}],
            "users": [{"name": name, "user": user or {"token": "t"}}],
        }
        path.write_text(json.dumps(config))
        return path

    return written


def plugin(*command):
    return {"exec": {"apiVersion": "v1", "command": command[0], "args": command[1:]}}


async def test_the_first_files_context_is_current_as_for_kubectl(write, tmp_path, monkeypatch):
    (tmp_path / "empty").touch()
    files = [tmp_path / "absent", tmp_path / "empty", write("staging"), write("production")]
    monkeypatch.setenv("KUBECONFIG", ":".join(map(str, files)))
    async with connect() as kube:
        assert (kube.client.configuration.host, kube.namespace) == ("https://staging.invalid", "staging")
    with pytest.raises(InputError, match=r"no context 'prod'.*production, staging"):
        await connect(context="prod").__aenter__()


@pytest.mark.parametrize("text", ["", "a: [", "- a", "text", "kind: Pod"])
async def test_a_file_that_is_no_kubeconfig_is_named(tmp_path, text):
    (tmp_path / "mine").write_text(text)
    with pytest.raises(InputError, match="mine"):
        await connect(tmp_path / "mine").__aenter__()


async def test_a_faulty_entrys_token_is_not_printed(write):
    path = write("cloud", {"token": "hunter2"})
    path.write_text(path.read_text().replace('"user": {', '"usr": {'))
    with pytest.raises(InputError, match="Expected key user") as raised:
        await connect(path).__aenter__()
    assert "hunter2" not in str(raised.value)


async def test_it_acts_as_the_user_whom_the_kubeconfig_impersonates(write):
    async def who(request):
        return web.json_response(
            {name: request.headers.getall(f"Impersonate-{name}", []) for name in ("User", "Group")}
        )

    app = web.Application()
    app.router.add_get("/who", who)
    path = write("cloud", {"token": "t", "as": "ana", "as-groups": ["risk", "staff"]})
    async with TestServer(app) as server:
        path.write_text(path.read_text().replace("https://cloud.invalid", f"http://127.0.0.1:{server.port}"))
        async with connect(path) as kube, kube.as_account("reader") as account:
            assert await kube.call("GET", "/who") == {"User": ["ana"], "Group": ["risk", "staff"]}
            assert await account.call("GET", "/who") == {"User": [], "Group": []}


async def test_a_failed_login_does_not_go_on_as_nobody(write):
    with pytest.raises(InputError, match="false gave no credentials"):
        await connect(write("cloud", plugin("false"))).__aenter__()


async def test_an_expired_token_is_fetched_again(write):
    program = """if True:
        import json, secrets
        status = {"token": secrets.token_hex(), "expirationTimestamp": "2020-01-01T00:00:00Z"}
        print(json.dumps({"apiVersion": "v1", "kind": "ExecCredential", "status": status}))
    """
    async with connect(write("cloud", plugin(sys.executable, "-c", program))) as kube:
        first, second = [await kube.client.configuration.auth_settings() for _ in range(2)]
    assert first["BearerToken"]["value"] != second["BearerToken"]["value"]
