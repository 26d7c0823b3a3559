"""The tools of the boss kit: the arena, its window, the bot and the skill chart."""
