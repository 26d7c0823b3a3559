"""Time, machines and the world. It knows no gameplay.

A *step* is one command or one timer with all that follows from it, and no time passes in it:

1. The handler or the timer's action runs. A trigger takes effect at once, unless its own machine
   is in mid-transition: then it waits for that transition to finish.
2. Events reach the systems, then their entity's components, first in, first out.
3. When no event is left, what was removed is dropped. Then the zero-delay timers fire, in the
   order set, each with all that follows from it.

At one instant the due timers go first, in the order set, and then the commands, in the order given.
A step is logged whole or not at all.
"""
