import json
import re

import pytest
import yaml

from hitstop import standard_game
from hitstop.content.document import MOST_BYTES, read_document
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
        (b" " * (MOST_BYTES + 1), "limit of 16 MB"),
    ],
    ids=range(13),
)
def test_a_file_that_cannot_be_read_names_the_cause(read, text, complaint):
    with pytest.raises(ContentError, match=complaint):
        read(text)


def test_nesting_at_the_limit_is_read(read):
    assert json.dumps(read("[" * 64 + "1" + "]" * 64).data).count("[") == 64
