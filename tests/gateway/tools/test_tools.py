import pytest

from arena_gateway.spec import ToolResult
from arena_gateway.tools import run_tool


def calculate(expression):
    return run_tool("calculator", None, {"expression": expression}).text


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("(2 + 3) * 4", "20"),
        ("0.1 + 0.2", "0.3"),
        (" -7 // 2", "-4"),
        ("2 ** 70", str(2**70)),
        ("9 / 3", "3"),
    ],
)
def test_arithmetic(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    "expression",
    [
        "1/0",
        "9**9**9",
        "(-8) ** 0.5",
        "len('a')",
        "'a' * 9",
        "True + 1",
        "",
        "1e999",
        "(" * 199,
        "1" * 401,
        None,
    ],
)
def test_all_else_is_refused_in_words(expression):
    assert calculate(expression).startswith("Error: ")


def test_search_puts_the_subject_first_and_honours_k():
    pages = run_tool("search", None, {"query": "how deep is lake merrin?", "k": 1}).text.splitlines()
    assert [page.partition("]")[0] for page in pages] == ["[Lake Merrin"]
    assert len(run_tool("search", None, {"query": "island"}).text.splitlines()) == 3
    assert run_tool("search", None, {"query": "the zeppelin"}).text == "No results."


def test_a_declared_tool_gives_its_first_matching_result():
    results = [ToolResult("17 units", when={"sku": "A1"}), ToolResult("unknown", raises=True)]
    assert run_tool("stock", results, {"sku": "A1", "shop": 2}).text == "17 units"
    assert run_tool("stock", results, {"sku": "B2"}).raises
    assert run_tool("stock", results[:1], {"sku": "B2"}).text.startswith("Error")
