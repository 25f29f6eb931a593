import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_lowest_versions_allowed_are_those_that_the_tests_run_on():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    pins = dict(re.findall(r"(?m)^([\w.-]+)==([\w.]+)", (ROOT / "constraints.txt").read_text().lower()))
    asked = [*project["dependencies"], *extras["neural"], *extras["postgres"]]
    lowest = dict(re.match(r"([\w.-]+)[^>]*>=([\w.]+)", each).groups() for each in asked)
    assert lowest == {name: pins[name] for name in lowest}
