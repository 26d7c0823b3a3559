import json

from hitstop import Store
from tests.support import cli

FIGHT = [
    {"t": 0, "entity": "boss", "machine": "skill", "state": "Idle"},
    {"t": 1.0, "entity": "boss", "machine": "skill", "state": "Windup", "label": "cleave"},
    {"t": 1.7, "entity": "守灯人", "type": "OnPlayerHurt", "amount": 14, "cause": 2},
    {"t": 2.0, "entity": "boss", "machine": "skill", "state": "Idle"},
]


def text_of(lines):
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def imported(lines, *options):
    """Import lines, or a file's bytes, into the current folder's store."""
    with open("lines.jsonl", "wb") as file:  # noqa: PTH123
        file.write(lines if isinstance(lines, bytes) else text_of(lines).encode())
    return cli("import", "lines.jsonl", *options)


def logged(run_id=None):
    with Store("hitstop.db") as store:
        return [entry.to_dict() for entry in store.run(run_id).entries()]
