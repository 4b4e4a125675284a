"""What making the package and making the archive share."""

import os
import pathlib
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping

ROOT = pathlib.Path(__file__).resolve().parents[1]


class Failure(Exception):
    """Its text is for whoever makes the package."""


def run(
    *words: object,
    status: int = 0,
    variables: Mapping[str, str] | None = None,
    cwd: pathlib.Path | None = None,
) -> str:
    """The command's standard output, or its standard error if it is expected to fail."""
    command = [str(word) for word in words]
    environment = {**os.environ, "LC_ALL": "C.UTF-8", **(variables or {})}
    done = subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True)
    if done.returncode != status:
        raise Failure(f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout if status == 0 else done.stderr


def install(build: pathlib.Path, prefix: pathlib.Path) -> str:
    """Installs a stripped copy, and returns its version."""
    run("cmake", "--install", build, "--prefix", prefix, "--strip", variables={"DESTDIR": ""})
    return run(prefix / "bin/clgap", "--version").split()[1]


def setting(build: pathlib.Path, name: str) -> str:
    found = re.search(rf"^{name}:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
    if not found:
        raise Failure(f"{build} has no setting {name}. Configure it again.")
    return found[1]


def files(folder: pathlib.Path) -> Iterator[pathlib.Path]:
    return (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink())


def run_main(make: Callable[[], pathlib.Path]) -> None:
    """Prints the path of what was made, or why it was not."""
    os.umask(0o022)
    try:
        print(make())
    except (Failure, OSError) as failure:
        sys.exit(f"{pathlib.Path(sys.argv[0]).name}: {failure}")
