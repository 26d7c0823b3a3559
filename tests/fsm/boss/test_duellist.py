from hitstop import Store, audit, standard_game, verify
from hitstop.schemas import BUNDLED
from tests.support import cli

GAME = standard_game()


def test_the_bundled_pack_passes_the_check_and_keeps_its_first_duel():
    assert GAME.check_content(BUNDLED) == []
    sections = GAME.load_content(BUNDLED).sections
    assert [*sections["bosses"], *sections["players"]] == [
        "ash_warden",
        "duellist",
        "keeper",
        "swordhand",
    ]


def test_a_fight_with_the_duellist_verifies_and_holds_the_invariants(tmp_path):
    duel = ("--boss", "duellist", "--player", "swordhand", "--store", tmp_path / "duel.db")
    assert cli("simulate", *duel, "--fight", 1).status == 0
    with Store(tmp_path / "duel.db") as store:
        run = store.run()
        types = {entry.type for entry in run.entries()}
        assert {"attack_contact", "sequence_branched", "resource_filled", "countered"} <= types
        assert (verify(GAME, run).status, audit(GAME, run)) == ("verified", [])
