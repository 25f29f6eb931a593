import pytest
import yaml
from typer.testing import CliRunner

from pratique.errors import InputError
from pratique_cli.main import build_app
from pratique_operator import kinds
from pratique_operator.convert.deployment import convert_deployment

VLLM = {"args": ["--model", "llama", "--port", "8000"]}
PULL = ["sh", "-c", "sleep 5; ollama pull gemma3:1b"]
SCRIPT = '# vllm serve old --port 1\nMODEL="acme/7b"\nexec vllm serve "$MODEL" --port ${PORT:-81}'
TWO_PORTS = [{"name": "metrics", "containerPort": 9090}, {"name": "api", "containerPort": 80}]


def deployment(server=VLLM, name="old", labels=None, pod=(), **spec):
    template = {
        "metadata": {"labels": labels},
        "spec": {"containers": [{"name": "s", **server}], **dict(pod)},
    }
    return kinds.DEPLOYMENT.new({"name": name}, spec={"template": template, **spec})


def converted(given, *services, **options):
    return convert_deployment(given, services, profile="bank", **options).manifest["spec"]


def printed(*args):
    result = CliRunner().invoke(build_app(), ["convert", *map(str, args)], catch_exceptions=False)
    return yaml.safe_load(result.stdout)


def variables(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


@pytest.mark.parametrize(
    ("server", "model", "port"),
    [
        ({"args": ["--model", "org/weights", "--served-model-name=chat", "--port=9000"]}, "chat", 9000),
        ({"args": ["--model", "org/weights", "--served_model_name", "chat", "--port=9000"]}, "chat", 9000),
        ({"command": ["sh", "-c", "vllm serve org/weights \\\n --port 8001"]}, "org/weights", 8001),
        ({"command": ["/bin/vllm", "serve"], "args": ["a_b/c", "--port", 8001]}, "a_b/c", 8001),
        ({"args": ["-m", "/m.gguf", "--alias", "small"], "ports": [{"containerPort": 8080}]}, "small", 8080),
        ({"args": ["--model=$(M)", "--port=${P}"], "env": variables(M="llama", P="81")}, "llama", 81),
        ({"args": ["--model_name=desk", "--model_id=acme/7b", "--port=80"]}, "desk", 80),
        ({"env": variables(MODEL_ID="acme/7b", PORT="8080")}, "acme/7b", 8080),
        ({"args": ["--port=81"], "env": variables(MODEL_ID="acme/7b", PORT="8080")}, "acme/7b", 81),
        ({"image": "vllm/vllm-openai:v0.11.0", "args": ["acme/7b", "--port", "8000"]}, "acme/7b", 8000),
        ({"image": "vllm/vllm-openai", "args": ["vllm", "serve", "acme/7b"]}, "acme/7b", 8000),
        ({"image": "llama.cpp:server", "args": ["-hf", "acme/7b-GGUF:Q8_0"]}, "acme/7b-GGUF:Q8_0", 8080),
        ({"command": ["python", "-m", "sglang.launch_server", "--model-path", "acme/7b"]}, "acme/7b", 30000),
        ({"image": "nvcr.io/nim/meta/llama-3.1-8b-instruct:1.8"}, "meta/llama-3.1-8b-instruct", 8000),
        (
            {"image": "ollama/ollama", "lifecycle": {"postStart": {"exec": {"command": PULL}}}},
            "gemma3:1b",
            11434,
        ),
        ({"command": ["sh", "-c", SCRIPT]}, "acme/7b", 81),
        ({"image": "llama.cpp", "env": variables(F="a.gguf", LLAMA_ARG_MODEL="/m/$(F)")}, "/m/a.gguf", 8080),
        ({"image": "ollama", "env": variables(OLLAMA_MODEL="phi4", OLLAMA_HOST="0.0.0.0:81")}, "phi4", 81),
        ({"image": "ollama", "args": ["ollama pull nomic-embed-text; ollama pull phi4"]}, "phi4", 11434),
        ({"image": "localai/localai", "args": ["phi-2"]}, "phi-2", 8080),
        (
            {"args": ["--model=m"], "ports": TWO_PORTS, "readinessProbe": {"httpGet": {"port": "api"}}},
            "m",
            80,
        ),
        ({"args": ["ray start --head --port=6379 && vllm serve acme/7b& wait"]}, "acme/7b", 8000),
        (
            {"args": ["vllm serve /m --port 81|tee log # --port 9"], "env": variables(MODEL_ID="a/b")},
            "/m",
            81,
        ),
        ({"image": "vllm", "args": ["--model=m"], "env": variables(PORT="81")}, "m", 8000),
        ({"image": "own-vllm", "args": ["python", "app.py"], "env": variables(MODEL_NAME="m")}, "m", 8000),
        ({"command": ["sglang", "serve", "--model-path", "acme/7b"]}, "acme/7b", 30000),
    ],
)
def test_the_model_and_the_port_are_found(server, model, port):
    found = converted(deployment(server))
    assert (found["model"], found["port"]) == (model, port)


@pytest.mark.parametrize(
    ("declared", "target"),
    [
        ([], 8000),
        ([{"name": "metrics", "containerPort": 9090}, {"name": "api", "containerPort": 8000}], "api"),
    ],
)
def test_the_port_is_the_one_that_the_pods_service_leads_to(declared, target):
    given = deployment({"args": ["--model=llama"], "ports": declared}, labels={"app": "desk"})
    own = {
        "kind": "Service",
        "spec": {"selector": {"app": "desk"}, "ports": [{"port": 80, "targetPort": target}]},
    }
    other = {"kind": "Service", "spec": {"selector": {"app": "db"}, "ports": [{"port": 5432}]}}
    assert converted(given, other, own)["port"] == 8000


def test_variables_are_read_from_the_config_maps_beside_it():
    config = kinds.CONFIG_MAP.new({"name": "llm"}, data={"weights": "acme/7b", "API_PORT": "81"})
    env = [{"name": "M", "valueFrom": {"configMapKeyRef": {"name": "llm", "key": "weights"}}}]
    server = {"args": ["--model=$(M)", "--port=$(API_PORT)"], "env": env}
    found = converted(deployment(server | {"envFrom": [{"configMapRef": {"name": "llm"}}]}), config)
    assert (found["model"], found["port"]) == ("acme/7b", 81)


@pytest.mark.parametrize(
    ("file", "text", "args"),
    [
        ("run.sh", "exec vllm serve acme/7b --port 81", ["/etc/llm/run.sh"]),
        ("llm.yaml", "model: acme/7b\nport: 80", ["--config", "/etc/llm/llm.yaml", "--port=81"]),
    ],
)
def test_a_mounted_file_that_the_command_names_is_read(file, text, args):
    config = kinds.CONFIG_MAP.new({"name": "llm"}, data={file: text, "unused.sh": "vllm serve old"})
    pod = {"volumes": [{"name": "v", "configMap": {"name": "llm"}}]}
    found = converted(deployment({"args": args}, pod=pod), config)
    assert (found["model"], found["port"]) == ("acme/7b", 81)


def test_a_job_in_another_file_of_the_folder_says_what_ollama_serves(tmp_path):
    pull = {"args": ["""curl http://ollama/api/pull -d '{"name": "$(M)"}'"""], "env": variables(M="phi4")}
    job = kinds.JOB.new({}, spec={"template": {"spec": {"containers": [pull]}}})
    for name, text in {
        "a.yaml": deployment({"image": "ollama"}),
        "b.yml": job,
        "README.md": "Pull it",
    }.items():
        (tmp_path / name).write_text(yaml.safe_dump(text))
    assert printed("-f", tmp_path)["spec"]["model"] == "phi4"


def test_another_containers_port_is_not_the_models():
    given = deployment({"args": ["--model", "llama"], "ports": [{"containerPort": 8000}]})
    given["spec"]["template"]["spec"]["containers"].append({"name": "exporter", "args": ["--port", "9400"]})
    assert converted(given)["port"] == 8000


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (deployment({"args": ["--model", "$(MODEL)"]}), "give --model"),
        (deployment({"args": ["--model", "weights", "--served-model-name", "$(NAME)"]}), "give --model"),
        (deployment({"command": ["sh", "-c", "ollama serve & wait"]}), "give --model"),
        (deployment({"args": ['for m in a b; do ollama pull "$m"; done']}), "give --model"),
        (deployment({"args": ["ollama pull phi4 && ollama pull gemma3"]}), "pulls phi4, gemma3"),
        (deployment({"envFrom": [{"configMapRef": {"name": "llm"}}]}), "ConfigMap llm is not in the input"),
        (deployment({"args": ["--model", "llama"]}), "--port"),
        (deployment(name="a" * 50), "give --name"),
        (deployment(replicas="two"), "replicas"),
        (deployment({"args": "--model llama"}), "args: expected a list"),
        (deployment(labels=["app"]), "metadata.labels"),
        (deployment({"args": ["--model=m"], "ports": [{"containerPort": [80]}]}), "containerPort: expected"),
    ],
)
def test_nothing_is_guessed(given, message):
    with pytest.raises(InputError, match=message):
        converted(given)


def test_replicas_are_a_number_or_left_to_the_autoscaler():
    assert converted(deployment(replicas="2"))["replicas"] == 2
    assert "replicas" not in converted(deployment())


def test_no_old_service_selects_the_new_pods():
    labels = {"app": "old", "track": "stable", "serves": "chat", "team": "cards"}
    selector = {"matchLabels": {"app": "old"}, "matchExpressions": [{"key": "track", "operator": "Exists"}]}
    services = [
        {"kind": "Service", "spec": {"selector": each}}
        for each in ({"serves": "chat"}, {"team": "loans"}, None)
    ]
    found = converted(deployment(labels=labels, selector=selector), *services)
    assert found["template"]["metadata"] == {"labels": {"team": "cards"}}


@pytest.mark.parametrize(("given", "kept"), [(30, None), (600, 600)])
def test_the_api_servers_default_grace_does_not_shorten_the_drain(given, kept):
    pod = converted(deployment(pod={"terminationGracePeriodSeconds": given}))["template"]["spec"]
    assert pod.get("terminationGracePeriodSeconds") == kept


def test_a_rollouts_settings_are_carried_over():
    rollout = {"strategy": {"type": "Recreate"}, "progressDeadlineSeconds": 1800, "minReadySeconds": 5}
    assert rollout.items() <= converted(deployment(**rollout)).items()
    assert "progressDeadlineSeconds" not in converted(deployment(progressDeadlineSeconds=600))


def test_a_rolling_update_on_gpus_is_warned_of():
    def notes(**spec):
        server = VLLM | {"resources": {"limits": {"nvidia.com/gpu": 1}}}
        return " ".join(convert_deployment(deployment(server, **spec), profile="bank").notes)

    assert ("spare GPU" in notes(), "spare GPU" in notes(strategy={"type": "Recreate"})) == (True, False)


def test_the_servers_key_is_named_for_probation():
    secret = {"name": "vllm", "key": "token"}
    env = [{"name": "VLLM_API_KEY", "valueFrom": {"secretKeyRef": secret | {"optional": False}}}]
    assert converted(deployment(VLLM | {"env": env}))["serverKeyRef"] == secret
    env[0]["name"] = "KEY"
    assert (
        converted(deployment({"args": [*VLLM["args"], "--api-key=$(KEY)"], "env": env}))["serverKeyRef"]
        == secret
    )
    literal = deployment(VLLM | {"env": variables(VLLM_API_KEY="k")})
    assert "serverKeyRef" in " ".join(convert_deployment(literal, profile="bank").notes)


def run(tmp_path, documents, *args):
    (tmp_path / "app.yaml").write_text(yaml.safe_dump_all(documents))
    return printed(*args, tmp_path / "app.yaml")["metadata"]


def test_a_deployment_is_picked_from_a_file_as_helm_or_kubectl_writes_it(tmp_path):
    both = [deployment(name="chat"), deployment(name="code")]
    assert run(tmp_path, [{"kind": "List", "items": both[:1]}]) == {"name": "chat-guarded"}
    assert run(tmp_path, both, "deploy/code", "-n", "ai", "-f") == {"name": "code-guarded", "namespace": "ai"}
    app = [deployment({"image": "open-webui"}, "ui"), deployment(VLLM | {"image": "vllm"}, "llm")]
    assert run(tmp_path, app) == {"name": "llm-guarded"}
    with pytest.raises(InputError, match="has deployment/chat, deployment/code; name one"):
        run(tmp_path, both)
    with pytest.raises(InputError, match="has no Deployment or other workload, only Secret"):
        run(tmp_path, [{"kind": "Secret"}, "text"])
