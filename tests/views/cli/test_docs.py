import json


def test_a_page_goes_to_stdout_in_each_format(lab):
    code, text, errors = lab("docs", "extract_item")
    assert (code, errors) == (0, "")
    assert "source: Position | Entity" in text
    assert "Known bugs" in text
    assert json.loads(lab("docs", "Iron", "Ore", "--format", "json")[1])["price"] == 3.1
    assert lab("docs", "map", "--format", "markdown")[1].startswith("# map")


def test_an_unknown_name_is_bad_input_and_an_empty_search_is_a_failure(lab):
    code, text, errors = lab("docs", "iron-plat")
    assert (code, text, errors.count("\n")) == (2, "", 1)
    assert "Did you mean iron-plate" in errors
    assert lab("docs", "--search", "zzzz")[:2] == (1, "")
    assert "connect_entities" in lab("docs", "--search", "unhashable")[1]
