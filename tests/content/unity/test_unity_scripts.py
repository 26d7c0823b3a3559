"""How a project's C# and its folders decide which assets are found, and how arrays are read."""

from enum import auto
from typing import Any

import pytest

from hitstop import Game, Schema, System
from hitstop.content.core.limits import MAX_BYTES
from hitstop.errors import ContentError, DeclarationError
from hitstop.schemas import Choice
from tests.content.unity.test_unity import Project, ref, unity_object


class Tag(Choice):
    FIRE = auto()
    ICE = auto()
    WIND = auto()
    ROCK = auto()


class Row(Schema):
    weights: tuple[int, ...] = ()


class Loot(Schema):
    section = "loot"
    unity_class = "LootSO"
    unity_fields = {"table.weights": "shared"}
    unity_arrays = {"keys": "short"}

    gold: int = 0
    weights: tuple[int, ...] = ()
    shared: tuple[int, ...] = ()
    rows: tuple[Row, ...] = ()
    tags: tuple[Tag, ...] = ()
    keys: tuple[int, ...] = ()
    locks: tuple[bool, ...] = ()
    extra: Any = None


class Loots(System, tag="loots"):
    sections = [Loot]


GAME = Game("loot", [Loots])


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.file("Scripts/LootSO.cs", "public class LootSO : ScriptableObject { }")
    save(project, "Data/Plain", "LootSO")
    return project


def save(project, path, script, fields="gold: 1\n", written_class=""):
    text = unity_object(script, path.rpartition("/")[2], fields)
    project.file(f"{path}.asset", text.replace("Identifier: ", f"Identifier: {written_class}"))


def loot_in(folder):
    assert GAME.check_content(folder) == []
    return GAME.load_content(folder)[Loot]


def findings_in(project):
    return [(each.severity, each.message) for each in GAME.check_content(project.data)]


@pytest.mark.parametrize(
    ("own", "other", "written_class"),
    [
        ("class ChestSO : LootSO {}", "", ""),
        ("class Row : IRow {} abstract class A : LootSO {} class B : A {}", "", ""),
        ("namespace N { class A : ScriptableObject {} class B : LootSO {} }", "", "Game::N.B"),
        ("class Chest : Base {}", "class Unused {} abstract class Base : LootSO {}", ""),
        ("class Chest : B<Row> {}", "class B<T> : B where T : class {} class B : LootSO {}", ""),
        ("partial class Chest : IComparable {}", "partial class Chest : LootSO {}", ""),
        ("using B = global::N.Base; class Chest : B {}", "namespace N; class Base : LootSO {}", ""),
        ("// class Chest : B {\n[Menu(\"class A {\")] class Chest /* x */\n: LootSO {}", "", ""),
        ("#if ODIN\nclass Chest : Odin\n#else\nclass Chest : LootSO\n#endif\n{}", "", ""),
        (None, "namespace N { class Box : LootSO {} }", "Assembly-CSharp:N:Box"),
    ],
)  # fmt: skip
def test_a_class_and_its_bases_may_be_in_any_file(project, own, other, written_class):
    if own:
        project.file("Scripts/Chest.cs", own)
    project.file("Scripts/Other.cs", other)
    save(project, "Data/Found", "Chest", written_class=written_class)
    assert set(loot_in(project.data)) == {"Plain", "Found"}


@pytest.mark.parametrize(("using", "found"), [("A", {"Plain", "Found"}), ("B", {"Plain"})])
def test_a_base_is_looked_up_by_namespace(project, using, found):
    project.file("Scripts/Base.cs", "namespace A { class Base : LootSO {} }")
    project.file("Scripts/Other.cs", "namespace B { class Base : ScriptableObject {} }")
    project.file("Scripts/Chest.cs", f"using {using}; class Chest : Base {{}}")
    save(project, "Data/Found", "Chest")
    assert set(loot_in(project.data)) == found


@pytest.mark.parametrize("has_settings", [True, False])
@pytest.mark.parametrize("folder", ["Game/Assets/Loot", "../Packages/com.x.loot/Assets/Loot"])
def test_assets_are_found_in_a_package_and_below_an_inner_assets_folder(
    project, folder, has_settings
):
    save(project, f"{folder}/Found", "LootSO")
    assert set(loot_in(project.root)) == {"Plain", "Found"}
    if not has_settings:
        (project.root / "ProjectSettings").rmdir()
    assert set(loot_in(project.root / "Assets" / folder)) == {"Found"}


@pytest.mark.parametrize(
    "package", ["Packages/com.x.loot", "Library/PackageCache/com.x.loot@1.0.0", "Local/loot"]
)
def test_a_script_may_be_in_a_package(project, package):
    project.file("../Packages/manifest.json", '{"dependencies": {"a": "file:../Local/loot"}}')
    project.file(f"../{package}/Chest.cs", "class Chest : LootSO {}")
    save(project, "Data/Found", "Chest")
    assert set(loot_in(project.data)) == {"Plain", "Found"}


def test_a_package_needs_no_project(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "ProjectSettings").rmdir()
    project.file("../loot/package.json", "{}")
    project.file("../loot/Runtime/LootSO.cs", "class LootSO : ScriptableObject {}")
    project.file("../loot/Samples~/Scripts/Chest.cs", "class Chest : LootSO {}")
    save(project, "../loot/Samples~/Data/Found", "Chest")
    assert set(loot_in(tmp_path / "loot" / "Samples~" / "Data")) == {"Found"}


def test_a_linked_folder_counts_once(project):
    save(project, "../Shared/Found", "LootSO")
    for name, target in [("Shared", "Shared"), ("Again", "Shared"), ("Loop", "Assets/Data")]:
        (project.data / name).symlink_to(project.root / target)
        (project.data / f"{name}.meta").touch()
    assert set(loot_in(project.data)) == {"Plain", "Found"}
    assert set(loot_in(project.data / "Shared")) == {"Found"}


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "its script is not in the project"),
        ("class Chest : FromDll {}", "its base class FromDll is not in the project's scripts"),
        ("class Chest : Base {} namespace N { class Base : LootSO {} }", "its base class Base is"),
        ("class Chest : Chest.A { class A : B {} } class B : Dll {}", "its base class Dll is"),
        ("class A : LootSO {} class B : LootSO {}", "its class Chest is not in"),
    ],
)  # fmt: skip
def test_an_asset_whose_class_cannot_be_told_is_reported(project, script, cause):
    if script:
        project.file("Scripts/Chest.cs", script)
    save(project, "Data/One", "Chest", "color: 1\n")
    save(project, "Data/Two", "Chest", "color: 1\n")
    [(severity, message)] = findings_in(project)
    assert (severity, cause in message) == ("warning", True)
    assert message.endswith("The same goes for Two.asset")
    save(project, "Data/Two", "Chest", "_gold: 1\nweights: \ncolor: 1\n")
    with pytest.raises(ContentError, match=r"Two\.asset.*but it has the fields of LootSO"):
        GAME.load_content(project.data)


@pytest.mark.parametrize(
    ("start", "size", "cause"),
    [(b"\0\0", 9, "it is not saved as text"), (b"--- !u!43 &1\n", MAX_BYTES, "limit of 16 MB")],
)
def test_a_file_that_cannot_be_searched_is_reported(project, start, size, cause):
    (project.data / "Other.asset").write_bytes(start + b"a" * size)
    [(severity, message)] = findings_in(project)
    assert (severity, cause in message) == ("warning", True)


def with_fields(project, declarations, fields):
    project.file("Scripts/Chest.cs", f"class Chest : LootSO {{ {declarations} }}")
    save(project, "Data/Chest", "Chest", fields)


@pytest.mark.parametrize("form", ["{}[]", "List< {} >"])
@pytest.mark.parametrize(
    ("kind", "meant"),
    [
        ("byte", [1, 0, 0, 0, 0, 0, 0, 255]),
        ("sbyte", [1, 0, 0, 0, 0, 0, 0, -1]),
        ("bool", [1, 0, 0, 0, 0, 0, 0, 1]),
        ("short", [1, 0, 0, -256]),
        ("ushort", [1, 0, 0, 0xFF00]),
        ("char", [1, 0, 0, 0xFF00]),
        ("int", [1, -(2**24)]),
        ("System.UInt32", [1, 0xFF000000]),
        ("long", [1 - 2**56]),
        ("ulong", [0xFF00000000000001]),
        ("Small", [1, 0, 0, 0xFF00]),
        ("Usual", [1, -(2**24)]),
    ],
)
def test_an_array_in_hex_has_the_items_that_the_script_declares(project, form, kind, meant):
    project.file("Scripts/Enums.cs", "enum Small : ushort { A, B } enum Usual { A = 1 << 2 }")
    declared = f"[SerializeField, Range(0, 9)] {form.format(kind)} weights = new() {{ 1 }};"
    with_fields(project, declared, "weights: 01000000000000ff\n")
    assert list(loot_in(project.data)["Chest"].weights) == meant


def test_an_arrays_type_is_found_wherever_it_is_declared(project):
    project.file("Scripts/Of.cs", "class Of<T> : ScriptableObject { T[] weights; }")
    project.file("Scripts/Table.cs", "class Table : Of<short> {}")
    save(project, "Data/Shared", "Table", "weights: 01000200\n")
    declared = """
        void Roll() { int[] weights; if (true) { var text = "}"; } }
        [field: SerializeField] public byte[] Weights { get; private set; }
        [Serializable] struct Row { public long[] other, weights; }
        public Row[] rows; public Row extra; public Table table;
    """
    fields = (
        "<Weights>k__BackingField: 10203040\nrows:\n- weights: 0500000000000000\n"
        f"extra: {{weights: 1000000000000000, count: 10}}\ntable: {ref('Shared')}\n"
    )
    with_fields(project, declared, fields)
    assert loot_in(project.data)["Chest"] == Loot(
        weights=[16, 32, 48, 64], rows=[Row(weights=[5])], shared=[1, 2],
        extra={"weights": [16], "count": 10},
    )  # fmt: skip


@pytest.mark.parametrize(
    ("head", "kind", "other", "meant"),
    [
        ("using UnityEngine;", "KeyCode", "namespace Plugin { enum KeyCode : byte {} }", None),
        ("", "UnityEngine.KeyCode", "enum KeyCode : byte {}", None),
        ("", "Key", "class Pad { enum Key : byte {} }", None),
        ("", "Kept", "enum Kept : byte {}", [1, 2]),
        ("namespace G.Loot; using Data;", "Key", "namespace G.Data; enum Key : short {}", [1, 2]),
        ("using D = Game.Data;", "D.Key", "namespace Game.Data; enum Key : short {}", [1, 2]),
        ("namespace G { using A;", "Key", "enum Key {} namespace A; enum Key : short {}", [1, 2]),
    ],
)  # fmt: skip
def test_a_type_is_the_one_that_csharp_sees(project, head, kind, other, meant):
    project.file("Scripts/Base.cs", "class Base : LootSO { public enum Kept : short {} }")
    project.file("Scripts/Other.cs", other)
    project.file("Scripts/Chest.cs", f"{head} class Chest : Base {{ {kind}[] weights; }}")
    save(project, "Data/Chest", "Chest", "weights: 01000200\n")
    if meant:
        assert list(loot_in(project.data)["Chest"].weights) == meant
    else:
        [(severity, message)] = findings_in(project)
        assert (severity, "the size of its items" in message) == ("error", True)


@pytest.mark.parametrize(
    ("declared", "written", "meant"),
    [("Tag tags;", "10", ("ice", "rock")), ("Tag[] tags;", "0302", ("rock", "wind"))],
)
def test_the_script_tells_flags_from_an_array(project, declared, written, meant):
    with_fields(project, f"enum Tag : byte {{}} {declared}", f"tags: {written}\n")
    assert loot_in(project.data)["Chest"].tags == meant


@pytest.mark.parametrize(
    ("declared", "fields", "cause"),
    [
        ("KeyCode[] weights;", "weights: 01000000\n", "the size of its items"),
        ("", "weights: 01000000\n", "the size of its items"),
        ("", "tags: 01000000\n", "the size of its items"),
        ("long[] weights;", "weights: 01000000\n", "not a list of 8-byte numbers"),
        ("int[] gold;", "gold: 10000000\n", "[16]"),
    ],
)
def test_an_array_that_does_not_fit_is_reported(project, declared, fields, cause):
    with_fields(project, declared, fields)
    [(severity, message)] = findings_in(project)
    assert (severity, cause in message) == ("error", True)


@pytest.mark.parametrize(
    ("declared", "keys"), [("KeyCode[] keys;", (1, 2)), ("int[] keys;", (0x20001,))]
)
def test_the_schema_gives_a_type_that_the_script_does_not_show(project, declared, keys):
    with_fields(project, declared, "keys: 01000200\nlocks: 0100\ntags: 10\n")
    meant = Loot(keys=keys, locks=(True, False), tags=("ice", "rock"))
    assert loot_in(project.data)["Chest"] == meant


@pytest.mark.parametrize(
    ("arrays", "meant"), [({"kyes": "int"}, "keys"), ({"keys": "shrot"}, "short")]
)
def test_a_typo_in_the_types_of_arrays_is_named(project, arrays, meant):
    class Typo(Loot):
        unity_arrays = arrays

    class Typos(System, tag="typos"):
        sections = [Typo]

    with pytest.raises(DeclarationError, match=f"Did you mean '{meant}'"):
        Game("typos", [Typos]).load_content(project.data)
