"""A pygame-ce loop that hosts a world. Arrows move, A attacks, and Space parries.

The host owns input, positions and drawing. It reports what touched what, and advances time.
"""

import pygame

from hitstop import Hud, Store, World, standard_game
from hitstop.commands import Attack, Defend, Move, Spawn, Strike
from hitstop.schemas import BUNDLED

BOSS_X, REACH, SPEED, PIXELS = 7.0, 2.0, 4.0, 64
BOSS_COLOURS = {"windup": "orange", "active": "red", "recovery": "steelblue"}


def advance(world: World, hud: Hud, seconds: float, x: float, was_touching: bool) -> bool:
    """Stop at each timer on the way, so that a slow frame cannot jump over a hitbox."""
    frame_end = world.now + seconds
    while True:
        world.advance_to(min(world.next_due or frame_end, frame_end))
        is_touching = bool(hud.view()["boss"]["hitbox"]) and abs(x - BOSS_X) < REACH
        if is_touching and not was_touching:
            world.send(Strike("boss", "hero"))
        was_touching = is_touching
        if world.now == frame_end:
            return is_touching


def draw(screen: pygame.Surface, font: pygame.Font, view: dict, x: float) -> None:
    def bar(left: int, top: int, share: float, colour: str, label: str) -> None:
        pygame.draw.rect(screen, "gray20", (left, top, 260, 20))
        pygame.draw.rect(screen, colour, (left, top, 260 * share, 20))
        screen.blit(font.render(label, True, "white"), (left + 6, top + 3))

    hero, boss = view["hero"], view["boss"]
    screen.fill("gray8")
    bar(20, 20, hero["health"] / hero["max_health"], "seagreen", f"{hero['name']} {hero['health']}")
    label = f"{boss['name']} {boss['health']}, phase {boss['phase']}"
    bar(360, 20, boss["health"] / boss["max_health"], "firebrick", label)
    if boss["skill"]:
        bar(360, 46, boss["cast_progress"], "royalblue", boss["skill_name"])
    colour = BOSS_COLOURS.get(boss["states"]["skill"], "gray50")
    pygame.draw.circle(screen, colour, (BOSS_X * PIXELS, 220), 44)
    if boss["vulnerable"]:
        pygame.draw.circle(screen, "gold", (BOSS_X * PIXELS, 220), 52, width=4)
    is_parrying = "parry" in hero["states"]["defense"]
    pygame.draw.circle(screen, "white" if is_parrying else "seagreen", (x * PIXELS, 240), 22)


def play(world: World, screen: pygame.Surface) -> None:
    font, clock, x, is_touching = pygame.Font(None, 22), pygame.Clock(), 5.5, False
    hud = world.subscribe(Hud())
    world.send(Spawn("hero", "keeper", (x, 0)))
    world.send(Spawn("boss", "ash_warden", (BOSS_X, 0)))
    while True:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT:
                return
            if key == pygame.K_SPACE:
                world.send(Defend("hero", "parry"))
            elif key == pygame.K_a and abs(x - BOSS_X) < REACH:
                world.send(Attack("hero", "boss", damage=8))
        seconds, keys = clock.tick(60) / 1000, pygame.key.get_pressed()
        step = (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]) * SPEED * seconds
        if step and world.send(Move("hero", (x + step, 0))):
            x += step
        is_touching = advance(world, hud, seconds, x, is_touching)
        draw(screen, font, hud.view(world.now), x)
        pygame.display.flip()


if __name__ == "__main__":
    pygame.init()
    # With an interval, commits are written in the background, and no frame waits for the disk.
    with (
        Store("hitstop.db") as store,
        World(standard_game(), BUNDLED, store=store, commit_interval="1f") as world,
    ):
        play(world, pygame.display.set_mode((640, 320)))
    print("Now try: hitstop log --brief")
