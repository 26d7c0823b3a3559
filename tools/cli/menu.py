"""Every command, with its module and its line in `hitstop --help`."""

MENU = {
    "Play": [
        ("demo", "playing", "Play the bundled fight, and tell it from the store"),
        ("run", "playing", "Run a scenario, and check what it expects"),
        ("play", "fighting", "Fight a boss in a window"),
        ("simulate", "simulating", "Have bots fight a boss many times"),
        ("serve", "serving", "Host a world on a WebSocket, for a game engine"),
    ],
    "Design": [
        ("init", "designing", "Write a small pack and scenario to start from"),
        ("check", "designing", "Apply the design rules"),
        ("gantt", "designing", "Print a skill's timeline and frame data"),
        ("diagram", "designing", "Print a machine's state diagram"),
        ("schema", "designing", "Print a JSON Schema for editors"),
    ],
    "Look": [
        ("view", "serving", "Open the timeline in a browser"),
        ("log", "reading", "Print a run's entries"),
        ("state", "reading", "Print the projections at a time"),
        ("replay", "replaying", "Play a run back into the HUD"),
        ("why", "explaining", "Explain an entry by its causes"),
        ("report", "explaining", "Sum a fight up"),
        ("export", "exporting", "Write a run in another format"),
    ],
    "Check and compare": [
        ("verify", "checking", "Check a run's hashes, and run it again"),
        ("audit", "checking", "Check the rules' invariants on the log"),
        ("fork", "forking", "Play the same commands on changed content"),
        ("diff", "forking", "Compare two runs"),
    ],
    "Keep": [
        ("runs", "runs", "List, copy or delete runs"),
        ("index", "runs", "Build a run's index"),
    ],
}
MODULES = {name: module for commands in MENU.values() for name, module, _ in commands}


def usage() -> str:
    lines = ["Usage: hitstop COMMAND [OPTIONS]", ""]
    lines.append("Deterministic, event-sourced gameplay: run fights, then audit and replay them.")
    for heading, commands in MENU.items():
        lines += ["", f"{heading}:", *(f"  {name:10}{line}" for name, _, line in commands)]
    return "\n".join([*lines, "", "`hitstop COMMAND --help` lists a command's options."])
