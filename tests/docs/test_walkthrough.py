"""Does what a page says, and finds each line that it shows in the real output."""

import os
import re
import shlex
from pathlib import Path

from tests.support import ROOT, cli


def follow(page, pytester):
    """Return each command's exit status. The pytester gives it a folder, and leaves it after."""
    text, statuses = (ROOT / "docs" / page).read_text("utf-8"), []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        first, *rest = block.splitlines()
        if language in ("yaml", "python") and first.startswith("# "):
            Path(first.removeprefix("# ")).write_text(block, "utf-8")
        elif language == "diff":
            file = Path(first.removeprefix("# "))
            file.write_text(file.read_text().replace(rest[0][1:], rest[1][1:]))
        else:
            for command, shown in re.findall(r"\$ (.*)\n([^$]*)", block):
                program, *arguments = shlex.split(command)
                if program == "cd":
                    os.chdir(*arguments)
                    continue
                if program == "cat":
                    status, printed = 0, Path(*arguments).read_text("utf-8")
                elif program == "pytest":
                    result = pytester.runpytest_subprocess(*arguments)
                    status, printed = result.ret, result.stdout.str()
                else:
                    status, printed, _ = cli(*arguments)
                assert [line for line in shown.splitlines() if line not in printed] == []
                statuses.append(status)
    return statuses


def test_the_walkthrough_runs_as_written(pytester):
    assert follow("walkthrough.md", pytester) == [0, 0, 0, 0, 0, 0, 0, 1, 0, 0]


def test_the_page_on_exploring_runs_as_written(pytester):
    assert follow("exploring.md", pytester) == [1, 0, 1]


def test_the_tutorial_runs_as_written(pytester):
    assert follow("tutorial.md", pytester) == [0, 0, 0, 0, 1, 0, 0, 0]
