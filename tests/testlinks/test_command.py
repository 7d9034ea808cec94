import csv
import io
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from tests.testlinks.repositories import commit
from tests.testlinks.trees import PYTHON, write


@pytest.fixture
def shop(tmp_path):
    return write(tmp_path / "shop", PYTHON)


def run(*arguments, code=0):
    result = CliRunner().invoke(main, ["tests", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def rows(*arguments):
    return json.loads(run(*arguments, "--format", "json").stdout)


def names_of_tests(*arguments):
    return [row["test"]["name"] for row in rows(*arguments)]


def test_json_has_simple_names_and_relative_paths(shop):
    row = rows(shop)[0]
    assert (row["test"], row["confident"]) == ({"name": "test_cart", "path": "tests/test_cart.py"}, True)
    top = row["candidates"][0]
    assert (top["name"], top["path"], list(top)) == (
        "Cart",
        "shop/cart.py",
        ["name", "path", "score", "reasons"],
    )
    assert "calls add, total" in top["reasons"]


@pytest.mark.parametrize("form", ["table", "json", "csv", "html"])
@pytest.mark.parametrize(("options", "name"), [((), "Cart"), (("--untested",), "mailer")])
def test_every_format_says_that_it_is_not_coverage(shop, form, options, name):
    result = run(shop, "--format", form, *options)
    assert name in result.stdout
    assert "not coverage" in result.output


def test_the_output_file_chooses_the_format(shop, tmp_path):
    run(shop, "--output", tmp_path / "links.JSON")
    assert json.loads((tmp_path / "links.JSON").read_text()) == rows(shop)


def test_a_title_stays_text(tmp_path):
    title = "=1+1 <img src=x> \x1b[2J"
    write(tmp_path, {"a.js": "function f() {}", "a.test.js": f"it('{title}', () => f())"})
    shown = {
        form: run(tmp_path, "--level", "function", "--format", form).stdout
        for form in ("table", "csv", "html")
    }
    assert "\x1b" not in shown["table"]
    assert list(csv.reader(io.StringIO(shown["csv"])))[1][0].startswith("'=1+1")
    assert "&lt;img src=x&gt;" in shown["html"]


def test_for_takes_a_file_as_people_name_it(shop, monkeypatch):
    monkeypatch.chdir(shop.parent)
    for name in ("shop/tax.py", "./shop/shop/tax.py", shop / "shop/tax.py"):
        assert names_of_tests(shop, "--for", name) == ["test_tax"]
    assert sorted(names_of_tests(shop, "--for", "shop")) == ["test_cart", "test_tax"]
    assert "No test links" in run(shop, "--for", "shop/mailer.py").stderr


def test_changed_follows_the_lines_of_the_diff(shop):
    base = commit(shop.parent)
    assert "No production code has changed" in run(shop, "--changed", "HEAD").stderr
    cart = shop / "shop/cart.py"
    cart.write_text("# A\n" * 9 + cart.read_text().replace("net + vat(net)", "vat(net) + net"))
    write(shop, {"shop/新 file.py": "def fresh(): pass\n"})
    assert names_of_tests(shop, "--changed", "HEAD") == ["test_cart"]
    assert [row["name"] for row in rows(shop, "--changed", "HEAD", "--untested")] == ["新 file"]
    commit(shop.parent)
    for revision in (base, f"{base}..HEAD", "HEAD~1...HEAD"):
        [row] = rows(shop, "--changed", revision, "--level", "function")
        assert [candidate["name"] for candidate in row["candidates"]] == ["total"]


def test_evaluate_scores_against_the_convention(shop):
    scores = rows(shop, "--evaluate", "--hide-names")
    assert (scores["judged"], scores["top_1"], scores["top_5"]) == (2, 1, 1)
    assert "1.000" in run(shop, "--evaluate").stdout


def test_a_file_that_cannot_be_parsed_is_reported_and_the_run_goes_on(shop):
    result = run(write(shop, {"shop/broken.py": "x = 1\ndef (:\n"}))
    assert "shop/broken.py: cannot parse line 2" in result.stderr
    assert "Cart" in result.stdout


def test_a_folder_without_tests_or_without_code_says_so(shop):
    assert "Found no tests" in run(shop / "shop").stderr
    assert rows(shop / "shop") == []
    (shop / "tests/conftest.py").unlink()
    assert "Found only tests" in run(shop / "tests").stderr


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        (["--for", "nowhere.py"], 1, "does not exist"),
        (["--for", "tests/test_tax.py"], 1, "is a test"),
        (["--changed", "--output=x"], 1, "names no commit"),
        (["--output", "no/folder/x.csv"], 1, "does not exist"),
        (["--representation", "AST"], 2, "need --method"),
        (["--evaluate", "--untested"], 2, "does not go with"),
    ],
)
def test_a_mistake_gets_its_cause(shop, options, code, cause):
    commit(shop)
    assert cause in run(shop, *options, code=code).stderr


def test_the_default_method_is_repeatable_and_loads_no_numerical_library(shop, monkeypatch):
    script = "import sys, bot.cli.main as m; m.main(standalone_mode=False); assert 'numpy' not in sys.modules"
    outputs = set()
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        command = [sys.executable, "-c", script, "tests", shop, "--format=json", "--level=function"]
        outputs.add(subprocess.run(command, capture_output=True, check=True).stdout)
    assert len(outputs) == 1
