import json
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from hitstop import standard_game
from hitstop.content.core.document import parse_document, read_document
from hitstop.content.core.limits import MAX_BYTES
from hitstop.errors import ContentError
from tests.support import CASES, PACK

TEXT = (CASES / "pack.yaml").read_text("utf-8")


@pytest.fixture
def read(tmp_path):
    def write_and_read(data, name="file.yaml"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_document(tmp_path / name)

    return write_and_read


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("bom.yaml", TEXT.encode("utf-8-sig")),
        ("crlf.yaml", TEXT.replace("\n", "\r\n").encode()),
        ("utf 16.YML", TEXT.encode("utf-16")),
        ("marks.yaml", f"%YAML 1.2\n---\n{TEXT}...\n---\n".encode()),
        ("quoted.yaml", re.sub(r": ([\d.]+)", r': "\1"', TEXT).encode()),
        ("spelling.yaml", TEXT.replace("on_attack_recovery", "OnAttackRecovery").encode()),
        ("actions.yaml", TEXT.replace("turn_to_target", "TurnToTarget").encode()),
        ("tabs.json", json.dumps(yaml.safe_load(TEXT), indent="\t").encode()),
        ("one line.json", json.dumps(yaml.safe_load(TEXT), separators=(",", ":")).encode("utf-16")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_as_people_save_it_is_the_same_content(tmp_path, name, saved):
    (tmp_path / name).write_bytes(saved)
    assert standard_game().load_content(tmp_path / name).hash == PACK.hash


def test_only_json_values_are_typed(read):
    data = read("{on: no, a: 010, b: 1:30, c: 2027-01-01, d: 1e3, e: ~, f: True, 7: '8'}").data
    assert data == {
        "on": "no", "a": "010", "b": "1:30", "c": "2027-01-01",
        "d": 1000.0, "e": None, "f": True, "7": "8",
    }  # fmt: skip


@pytest.mark.parametrize("text", ["[1,2,[3],4]", '[1,2,{"a":[3,4]},5]', "[[1,2], [3,4]]"])
def test_a_list_without_spaces_holds_no_decimal_comma(read, text):
    assert read(text).data == json.loads(text)


def test_json_escapes_of_emoji_are_read(read):
    data = {"name": "🏮 \\ud83c\\udfee"}
    assert read(json.dumps(data), "file.json").data == data


def test_merge_keys_give_way_to_written_keys_and_to_earlier_maps(read):
    document = read("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc:\n  x: 3\n  <<: [*a, *b]\n  z: 3")
    assert document.data["c"] == {"x": 3, "y": 1, "z": 3}
    assert [document.line(("c", key)) for key in "xyz"] == [4, 1, 6]


BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 40))
TOWER = "a0: &a0 [1]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}]\n" for i in range(1, 99))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("a: 1\nb: 2\na: 3", r"file.yaml:3: .*'a' is already written on line 1"),
        ("a: [1, 2\nb: 3", r"file.yaml:2: .*starts on line 1"),
        ("a:\n\tb: 1", "not tabs"),
        ("a:\n  b:1\n  c: 2", "in the line above"),
        ("a: &a [*a]", "stands inside itself"),
        ("a: 1\n---\nb: 2", "a second document"),
        ("a: !include b.yaml", "unknown tag !include"),
        ("a: {{name}}", "in quotes"),
        ("a: 汉".encode("gbk"), "Save the file as UTF-8"),
        ("[" * 100_000, "limit of 64"),
        (TOWER, "limit of 64"),
        (BOMB, "limit of 1,000,000 values"),
        (f"a: &a {'x' * 2**19}\nb: [{'*a, ' * 32}]", "file.yaml:2: .*16,777,216 characters"),
        (f"a: &a\n  ? {'x' * 2**19}\n  : 1\nb: [{'*a, ' * 32}]", "16,777,216 characters"),
        (b" " * (MAX_BYTES + 1), "limit of 16 MB"),
    ],
    ids=range(15),
)
def test_a_file_that_cannot_be_read_names_the_cause(read, text, complaint):
    with pytest.raises(ContentError, match=complaint):
        read(text)


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**20), 10**20) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)


@given(
    value=JSON_VALUES,
    indent=st.sampled_from([None, "\t", 1]),
    separators=st.sampled_from([(",", ":"), ("\t,", "\r\n:\t")]),
    is_ascii=st.booleans(),
)
def test_all_valid_json_is_read(value, indent, separators, is_ascii):
    text = json.dumps(value, indent=indent, separators=separators, ensure_ascii=is_ascii)
    assert parse_document(f"\t{text}\n\t\n".encode(), "file.json").data == value


def test_json_has_no_decimal_commas_and_no_merge_keys(read):
    assert read('{"<<": [1,2, 3E0]}', "file.JSON").data == {"<<": [1, 2, 3.0]}


def test_json_keeps_its_lines(read):
    document = read('\n{"a": "[\\"{",\r\n "b":\n [1, {},\n  {"c"\n: 2,\n "d": 3}]}', "file.json")
    paths = [("a",), ("b",), ("b", 1), ("b", 2), ("b", 2, "c"), ("b", 2, "d")]
    assert [document.line(path) for path in paths] == [2, 3, 4, 5, 5, 7]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"a": 1,\n"a": 2}', r":2: .*'a' is already written on line 1"),
        ('{"a": 1,\n"b": 0,5}', ":2: .*decimal comma"),
        ('{"a": 1,\nb: 2}', ":2: .*double quotes"),
        ('\n// note\n{"a": 1}', ":2: .*no comments"),
        ('{"a":\n NaN}', ":2: .*no NaN"),
        ('["\\ud83c"]', "half of a character"),
        ('["汉"]'.encode("gbk"), "Save the file as UTF-8"),
        ('"' + '\\"' * 100_000, "Unterminated string"),
        ("[" * 100_000, "limit of 64"),
        ("]" * 100_000 + "[" * 100_000, "not valid JSON"),
        (f"[{'0,' * 1_000_000}0]", "limit of 1,000,000 values"),
    ],
    ids=range(11),
)
def test_bad_json_names_the_cause(read, text, complaint):
    with pytest.raises(ContentError, match=complaint):
        read(text, "file.json")


@pytest.mark.parametrize("name", ["file.yaml", "file.json"])
def test_nesting_at_the_limit_is_read(read, name):
    assert json.dumps(read("[" * 64 + "1" + "]" * 64, name).data).count("[") == 64
