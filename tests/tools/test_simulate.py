import pytest

from hitstop.tools.duel.simulate.summary import wilson
from tests.support import CASES, cli


@pytest.fixture(autouse=True)
def _in_a_new_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def simulate(*options):
    printed = cli("simulate", "--workers", 1, "--fights", 10, "--json", *options)
    assert printed.status == 0, printed.err
    return printed.json


@pytest.mark.parametrize(
    ("wins", "fights", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_the_interval_is_wilsons(wins, fights, interval):
    """The values are from Newcombe, Statistics in Medicine 17 (1998)."""
    assert wilson(wins, fights) == interval


def test_the_result_depends_on_the_seed_and_not_on_the_workers(tmp_path):
    alone = simulate("--seed", 3)
    assert simulate("--seed", 3, "--workers", 3) == alone != simulate("--seed", 4)
    assert alone["wins"] + alone["losses"] + alone["timeouts"] == len(alone["each"]) == 10
    assert not list(tmp_path.iterdir())


def test_a_stored_fight_is_the_one_that_the_batch_counted():
    batch = simulate("--fights", 1)
    [counted] = batch["each"]
    [stored] = simulate("--fight", counted["seed"])
    assert (stored["outcome"], round(stored["seconds"], 3)) == (
        counted["outcome"],
        counted["seconds"],
    )
    assert (cli("verify").status, cli("audit").status) == (0, 0)
    hits = cli("log", "--type", "damaged", "--entity", "hero", "--json").lines
    taken = sum(hit["amount"] for hit in hits if hit["entity"] == "hero")
    assert taken == sum(batch["damage_per_fight"].values()) > 0


def test_a_better_bot_wins_more():
    sharp, clumsy = simulate("--accuracy", 1), simulate("--accuracy", 0.3, "--reaction", 0.6)
    assert sharp["wins"] > clumsy["wins"]


def test_a_sweep_fights_each_tuning_on_the_same_seeds():
    sweep = ("--sweep", "players.keeper.max_health=1,100")
    frail, usual = simulate(*sweep)["tunings"]
    assert [each["seed"] for each in frail["each"]] == [each["seed"] for each in usual["each"]]
    assert frail["wins"] < usual["wins"] == simulate()["wins"]
    assert cli("simulate", "--workers", 1, "--fights", 2, *sweep).out.count("●") == 2


def test_bots_fight_other_content_even_a_boss_without_ai():
    assert simulate("--content", CASES / "pack.yaml", "--fights", 3)["damage_per_fight"]
    cli("init", "mine")
    assert "Win rate" in cli("simulate", "--content", "mine/pack.yaml", "--fights", 3).out


def test_a_fight_that_no_one_wins_ends_at_the_time_limit():
    result = simulate("--time-limit", 2)
    assert (result["timeouts"], result["time_to_kill"]) == (10, None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--accuracy", "70"], "a share from 0 to 1"),
        (["--accuracy", "nan"], "a share from 0 to 1"),
        (["--cluster", "::::"], "Dask scheduler"),
        (["--reaction", "soon"], "--reaction"),
        (["--boss", "ash_wardn"], "ash_warden"),
        (["--sweep", "patterns.slam.damage"], "PATH=A,B,C"),
        (["--sweep", "patterns.slam.damage=1", "--sweep", "patterns.beam.damage=1"], "twice"),
        (["--sweep", "patterns.slam.windup_duration=0,3,0,5"], "not a comma"),
        (["--sweep", "patterns.slam.damge=1,2"], "damage"),
        (["--sweep", "patterns.slam.damage=1,lots"], "integer"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    printed = cli("simulate", *options)
    assert (printed.status, cause in printed.err) == (2, True), printed.err
