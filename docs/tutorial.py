"""Follows the tutorial, and pastes what its commands print into it: `python -m docs.tutorial`."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

PAGE = Path(__file__).resolve().with_name("start.md")
_INSTALLING = ("make ", "source ")


def followed(folder: Path) -> str:
    """Return the page with fresh output in its `console` blocks, having followed it in `folder`."""

    def follow(block: re.Match[str]) -> str:
        language, text = block.groups()
        lines = text.splitlines()
        if language == "console":
            commands = [line for line in lines if line.startswith("$ ")]
            text = "".join(f"{line}\n{_output(line[2:], folder)}" for line in commands)
        elif language == "sh":
            for line in lines:
                if not line.startswith(_INSTALLING):
                    _output(line, folder)
        else:  # a file, which its first line names
            with (folder / lines[0].split()[-1]).open(
                "a" if "added to" in lines[0] else "w"
            ) as file:
                file.write(text)
        return f"```{language}\n{text}```"

    return re.sub(r"```(\w+)\n(.*?)```", follow, PAGE.read_text(encoding="utf-8"), flags=re.DOTALL)


def _output(command: str, folder: Path) -> str:
    paths = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": str(PAGE.parents[1]),
    }
    done = subprocess.run(
        shlex.split(command), cwd=folder, env=os.environ | paths, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"`{command}` failed:\n{done.stderr}")
    return "".join(f"{line.rstrip()}\n" for line in done.stdout.splitlines())


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        PAGE.write_text(followed(Path(temporary)), encoding="utf-8")
