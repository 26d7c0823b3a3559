"""Plays timed commands to a world, with or without a host. Every tool that runs rules uses it.

`playback` sends a `script` to a world. A script may wait for an event of the record, and `naming`
says which event of the new run that is. A record is played again through `recorded_run`, or in
part through `stretch`. Both run the control first, which is in `fsm/core/rerun.py`.
"""
