"""Run the commands in the pages' `console` blocks, and compare what they print.

Each page gets a fresh server, started by the README's run command, and an empty folder.
White space is not compared, and `...` in a page stands for any text.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

RUN_COMMAND = "cargo run --release -- serve"
DOCUMENTED_ADDRESS = "127.0.0.1:50051"


def examples(page: str) -> Iterator[tuple[str, str]]:
    """Yield each command with its output. A command goes on after a `\\` or in open quotes."""
    for block in re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, *output = example.splitlines()
            while command.endswith("\\") or command.count("'") % 2:
                command += "\n" + output.pop(0)
            yield command, "\n".join(output)


def matches(expected: str, printed: str) -> bool:
    pattern = ".*".join(map(re.escape, "".join(expected.split()).split("...")))
    return re.fullmatch(pattern, "".join(printed.split())) is not None


def check(page: Path, folder: str) -> list[bool]:
    """Return whether each of the page's commands printed what the page says."""
    environment = {
        **os.environ,
        "PATH": f"{Path(os.environ['LABYRINTH']).parent}:{os.environ['PATH']}",
        "LABYRINTH_LISTEN": "127.0.0.1:0",
        "LABYRINTH_LOG_LEVEL": "warn",
        "XDG_DATA_HOME": folder,
    }
    with subprocess.Popen(
        RUN_COMMAND.split(), env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout is not None
            greeting = [server.stdout.readline() for _ in range(4)]
            address = greeting[0].split("://")[1].strip()
            suggested = (greeting[3], '... "route": "SE" ...')
            results = []
            for command, expected in [suggested, *examples(page.read_text())]:
                ran = subprocess.run(
                    ["bash", "-c", command.replace(DOCUMENTED_ADDRESS, address)],
                    cwd=folder,
                    env=environment,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    text=True,
                    timeout=60,
                    check=False,
                )
                results.append(matches(expected, ran.stdout))
                if not results[-1]:
                    print(
                        f"{page}: $ {command}\nsays:\n{expected}\nprints:\n{ran.stdout}"
                    )
            return results
        finally:
            server.terminate()


def main() -> int:
    assert RUN_COMMAND in Path("README.md").read_text()
    results = []
    for page in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            checked = check(Path(page), folder)
        assert len(checked) > 1, f"{page} has no commands"
        results += checked
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
