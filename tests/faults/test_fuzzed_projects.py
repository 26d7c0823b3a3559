"""A Unity project's C# and assets, and `[tool.hitstop]` in a Python project."""

import pytest
from hypothesis import given

from hitstop.content.core.limits import MAX_BYTES
from hitstop.errors import InputError
from hitstop.frontends.project.settings import read_project
from tests.content.unity.test_unity import Project, ref, unity_object
from tests.content.unity.test_unity_scripts import GAME, Loot
from tests.faults.mutations import garbled

SCRIPT = b"""using Small = N.Tier; // class A {
namespace N { enum Tier : short { A } class Of<T> : LootSO { [Range(0, 9)] public T[] weights; } }
[Menu("}")] public partial class Chest : N.Of<Small> {
#if ODIN
    [Serializable] struct Row { public List<byte> other, weights = new() { 1 }; }
#endif
    public Row[] rows { get; set; } /* ; */ void Roll() { var text = @"{"; char c = '}'; }
}
"""
FIELDS = f"gold: 3\nweights: 01000200\nrows:\n- weights: 0102\ntable: {ref('Chest')}\ntags: 5\n"
ASSET = unity_object("Chest", "Chest", FIELDS).encode()
SETTINGS = b"""[tool.hitstop]
app = "my_game:game"
pages = ["my_game:pages"]
commands.tune = {run = "my_game:tune", help = "Tune it."}
"""


def chest_project(folder):
    project = Project(folder)
    project.file("Scripts/LootSO.cs", "class LootSO : ScriptableObject {}")
    project.file("Scripts/Chest.cs", SCRIPT.decode())
    project.file("Data/Chest.asset", ASSET.decode())
    assert GAME.load_content(project.data)[Loot]["Chest"].weights == (1, 2)
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return chest_project(tmp_path_factory.mktemp("fuzzed"))


def errors_with(project, script=SCRIPT, asset=ASSET):
    (project.root / "Assets/Scripts/Chest.cs").write_bytes(script)
    (project.data / "Chest.asset").write_bytes(asset)
    findings = GAME.check_content(project.data)
    assert all(str(project.root) in str(each) for each in findings)
    return [each.message for each in findings if each.severity == "error"]


@given(script=garbled(SCRIPT).flatmap(garbled))
def test_a_garbled_script_gives_an_error_or_the_true_numbers(project, script):
    if not errors_with(project, script) and b"Tier : short {" in script:
        chest = GAME.load_content(project.data)[Loot]["Chest"]
        assert chest.weights == chest.rows[0].weights == chest.shared == (1, 2)


@given(asset=garbled(ASSET))
def test_a_garbled_asset_is_refused_by_file_or_comes_back_the_same(project, asset):
    if not errors_with(project, asset=asset):
        content = GAME.load_content(project.data)
        assert GAME.load_content(content.data()).hash == content.hash


@pytest.mark.parametrize(
    ("start", "piece", "count", "cause"),
    [
        (b"", b" ", MAX_BYTES, "limit of 16 MB"),
        (b"", b";", 1_000_000, "limit of 1,000,000 statements"),
        (b"", b"class A {", 65, "limit of 64"),
        (b"using Small = int", b"[]", 5000, "the size of its items"),
    ],
    ids=["size", "statements", "classes", "arrays"],
)
def test_a_script_past_a_limit_is_refused(project, start, piece, count, cause):
    script = start + piece * count + b";" + SCRIPT.replace(b"using Small", b"using Other")
    assert cause in errors_with(project, script)[0]


def test_a_type_that_depends_on_a_directive_is_not_guessed(project):
    either = b"\n#if WIDE\nint[] weights;\n#else\nshort[] weights;\n#endif\n"
    errors = errors_with(project, SCRIPT.replace(b"public T[] weights;", either))
    assert "the size of its items" in errors[0]


@given(raw=garbled(SETTINGS))
def test_garbled_settings_are_refused_by_file_or_read(project, raw):
    file = project.root / "pyproject.toml"
    file.write_bytes(raw)
    try:
        settings = read_project(project.root)
    except InputError as error:
        named = str(error).partition(": ")[0]
    else:
        named = str(settings.file or file)
        assert isinstance(settings.app, str)
    assert named == str(file)
