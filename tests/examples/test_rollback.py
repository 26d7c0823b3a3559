from examples.rollback import PLAYERS, Landed, Peer, fight, game
from hitstop import Store, verify


def play(store, lag):
    peers = {player: Peer(store) for player in PLAYERS}
    differences = fight(peers, frames=300, lag=lag)
    for peer in peers.values():
        peer.confirmed.close()
    return *peers.values(), differences


def test_two_peers_seven_frames_apart_agree_and_play_each_sound_once():
    with Store() as store:
        red, blue, differences = play(store, lag=7)
        local, _, never = play(store, lag=0)
        assert (differences > 0, never) == (True, 0)
        assert red.checksums == blue.checksums == local.checksums
        assert len(set(red.checksums)) == 300
        for peer in (red, blue):
            run = store.run(peer.confirmed.run_id)
            assert peer.sounds == [e for e in run.entries(game) if isinstance(e, Landed)] != []
            assert peer.sounds == local.sounds
            assert verify(game, run)
