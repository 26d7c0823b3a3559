"""Finds a game's timing rules by counting what its recordings show.

1. `reader` turns runs into `spans`, `relations` says whose presses bear on whom, and `grid` finds
   the frame rate. `recording` holds all that.
2. `frame_data` sums up each state.
3. `search` proposes windows. `judging` tests them on `cases`, with the statistics of `chance`.
   `windows` keeps the best, and `describing` fills them in.
4. `oddities` finds the exceptions.

`findings` is the result, and `wording` tells it. `advice`, `diagram`, `timings` and `changes` put
it to use for other commands.
"""
