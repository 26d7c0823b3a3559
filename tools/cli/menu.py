"""Every command, with its module and its line in `hitstop --help`."""

MENU = {
    "Play": [
        ("demo", "duel.cli.demo", "Play the bundled fight, and tell it from the store"),
        ("run", "cli.playing", "Run a scenario, and check what it expects"),
        ("play", "duel.cli.fighting", "Fight a boss in a window"),
        ("simulate", "cli.simulating", "Have the game's bot fight many times"),
        ("serve", "cli.serving", "Host a world on a WebSocket, for a game engine"),
        ("import", "cli.importing", "Store another program's events as a run"),
    ],
    "Design": [
        ("init", "duel.cli.designing", "Write a small pack and scenario to start from"),
        ("check", "cli.designing", "Apply the design rules"),
        ("gantt", "duel.cli.designing", "Print a skill's timeline and frame data"),
        ("diagram", "cli.designing", "Print a machine's state diagram"),
        ("schema", "cli.designing", "Print a JSON Schema for editors"),
    ],
    "Look": [
        ("view", "cli.serving", "Open the timeline in a browser"),
        ("log", "cli.reading", "Print a run's entries"),
        ("state", "cli.state", "Print the projections at a time"),
        ("replay", "cli.replaying", "Play a run back into the HUD"),
        ("why", "cli.explaining", "Explain an entry, and say what would have worked"),
        ("report", "cli.reporting", "Sum a run up in tables"),
        ("export", "cli.exporting", "Write a run in another format"),
    ],
    "Check and compare": [
        ("verify", "cli.checking", "Check a run's hashes, and run it again"),
        ("audit", "cli.auditing", "Check the rules' invariants on the log"),
        ("explore", "cli.exploring", "Search for bugs, and write one down as a scenario"),
        ("fork", "cli.forking", "Play the same inputs on changed content"),
        ("diff", "cli.forking", "Compare two runs"),
    ],
    "Keep": [
        ("runs", "cli.runs", "List, copy or delete runs"),
        ("index", "cli.runs", "Build a run's index"),
    ],
}
MODULES = {name: module for commands in MENU.values() for name, module, _ in commands}


def usage() -> str:
    """Return the text of `hitstop --help`."""
    lines = ["Usage: hitstop COMMAND [OPTIONS]", ""]
    lines.append("Deterministic, event-sourced gameplay: run fights, then audit and replay them.")
    for heading, commands in MENU.items():
        lines += ["", f"{heading}:", *(f"  {name:10}{line}" for name, _, line in commands)]
    return "\n".join([*lines, "", "`hitstop COMMAND --help` lists a command's options."])
