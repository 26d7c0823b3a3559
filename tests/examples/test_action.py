from tests.support import ROOT, cli


def test_the_action_games_duel_has_the_timing_that_was_worked_out_by_hand(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    options = ("--app", "action:game", "--store", tmp_path / "s.db")
    played = cli("run", "action_duel.yaml", *options)
    assert "10 of 10 expectations held" in played.out
    assert "is refused" not in played.out
    assert cli("verify", "--stress", *options).status == 0
    assert cli("audit", *options).status == 0
