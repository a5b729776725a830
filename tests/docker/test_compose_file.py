"""docker/compose.yaml as Docker Compose reads it, and the files that it names."""

import re
import tomllib
from pathlib import Path

import pytest

from serving import DOCKER, PASSWORD, compose_config, need, run, services

pytestmark = pytest.mark.slow


def published(*settings):
    return {
        name: [(port["host_ip"], port["published"]) for port in service.get("ports", [])]
        for name, service in services(*settings).items()
    }


def test_ports_are_on_loopback_and_the_database_has_none():
    assert published() == {
        "lab": [("127.0.0.1", "2222")],
        "mlflow": [("127.0.0.1", "5000")],
        "postgres": [],
    }
    assert not services()["lab"]["networks"].keys() & services()["postgres"]["networks"].keys()


def test_opening_ssh_leaves_mlflow_closed():
    ports = published("COPYLAB_SSH_ADDRESS=0.0.0.0", "COPYLAB_SSH_PORT=22")
    assert ports == published() | {"lab": [("0.0.0.0", "22")]}


def test_the_example_is_refused_until_it_has_a_password():
    answer = compose_config()
    assert answer.status != 0
    assert "POSTGRES_PASSWORD" in answer.err
    assert "there is no default" in answer.err


@pytest.mark.parametrize(
    ("lines", "password"), [((), PASSWORD), (("POSTGRES_PASSWORD='a$b #c'",), "a$b #c")]
)
def test_the_password_reaches_only_the_database_and_mlflow_and_is_unchanged(lines, password):
    holders = {
        (name, variable)
        for name, service in services(*lines).items()
        for variable, value in service["environment"].items()
        if value == password
    }
    assert holders == {("postgres", "POSTGRES_PASSWORD"), ("mlflow", "PGPASSWORD")}


def test_the_example_lists_every_setting_with_its_default():
    used = set(re.findall(r"\$\{(\w+):-(.*?)\}", (DOCKER / "compose.yaml").read_text()))
    assert used == set(re.findall(r"(?m)^#(\w+)=(.*)", (DOCKER / "env.example").read_text()))


def test_ports_lead_to_where_the_servers_listen():
    for name, variable in (("lab", "SSH_PORT"), ("mlflow", "MLFLOW_PORT")):
        service = services()[name]
        assert str(service["ports"][0]["target"]) == service["environment"][variable]


def test_the_build_is_given_what_it_uses_and_nothing_else():
    recipe = (DOCKER / "Dockerfile").read_text()
    copied = re.search(r"(?m)^COPY --\S+ (.*) /opt/copylab/$", recipe)[1].split()
    project = tomllib.loads((DOCKER.parent / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    needed = {"pyproject.toml", "constraints.txt", project["project"]["readme"], *copied}
    needed |= {str(Path(package).parent) for package in packages}
    rules = re.findall(r"(?m)^[^#\n].*", (DOCKER.parent / ".dockerignore").read_text())
    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == needed
    assert all((DOCKER.parent / name).exists() for name in needed)
    for service in (services()["lab"], services()["mlflow"]):
        assert service["build"]["args"].keys() == set(re.findall(r"(?m)^ARG (\w+)", recipe))
        assert service["command"][0].replace("/opt/copylab", "docker") in copied


def test_shellcheck_finds_nothing():
    scripts = [DOCKER / "login", *DOCKER.glob("serve-*")]
    assert run([need("shellcheck"), *scripts]) == (0, "", "")
