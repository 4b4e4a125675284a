"""What the benchmarks share: running programs, taking turns, and judging ratios."""

import argparse
import json
import os
import pathlib
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from typing import Any

ROOT = pathlib.Path(__file__).resolve().parents[1]


class Bench:
    """One invocation of a benchmark script."""

    def __init__(self, options: argparse.Namespace, folder: pathlib.Path) -> None:
        self.options = options
        self.folder = folder
        self.missed = False

    def program(self, name: str) -> str:
        return str(self.options.bin.resolve() / name)

    def output(self, *command: object) -> str:
        done = subprocess.run(
            [str(word) for word in command],
            capture_output=True,
            text=True,
            check=False,
            cwd=self.folder,
        )
        if done.returncode != 0:
            sys.exit(f"{command} exited with {done.returncode}:\n{done.stderr}")
        return done.stdout

    def clgap(self, *arguments: object) -> Any:
        """The JSON report of a clgap command."""
        return json.loads(self.output(self.program("clgap"), *arguments, "--json", "-"))

    def peak_memory_kib(self, *command: object) -> int:
        with subprocess.Popen(
            [str(word) for word in command],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{command} failed with wait status {status}")
        return int(usage.ru_maxrss)

    def config(self, content: object) -> pathlib.Path:
        path = self.folder / "cycle.json"
        path.write_text(json.dumps(content))
        return path

    def interleaved(self, sides: Mapping[str, Callable[[], float]]) -> dict[str, float]:
        """The median of each side, over rounds in random order."""
        values: dict[str, list[float]] = {name: [] for name in sides}
        for _ in range(self.options.rounds):
            for name in random.sample(list(sides), len(sides)):
                values[name].append(sides[name]())
        return {name: statistics.median(found) for name, found in values.items()}

    def judge(self, what: str, figure: str, holds: bool) -> None:
        self.missed |= not holds
        print(f"{'ok    ' if holds else 'MISSED'}  {what}: {figure}", flush=True)

    def judge_ratio(self, what: str, value: float, reference: float, within: float) -> None:
        change = value / reference - 1
        self.judge(
            what,
            f"{value:,.0f} against {reference:,.0f}, {change:+.2%} "
            f"(target: within {within:.1%})",
            abs(change) <= within,
        )


def has_gpu(programs: pathlib.Path) -> bool:
    listing = subprocess.run(
        [programs / "clgap", "devices", "--json", "-"], capture_output=True, check=False
    )
    platforms = json.loads(listing.stdout or "{}").get("platforms", [])
    return any(device["type"] == "gpu" for it in platforms for device in it["devices"])


def memory_mib(pid: int, key: str) -> float:
    """A line of the process's status, or 0 once it has ended."""
    words = pathlib.Path(f"/proc/{pid}/status").read_text().split()
    return int(words[words.index(key + ":") + 1]) / 1024 if key + ":" in words else 0


def peer_words(bench: Bench) -> list[str]:
    """Starts a job under the Intercept Layer, which takes totals and keeps no trace."""
    # Left to itself it may load another loader than the job does, and so use another device.
    linked = bench.output("ldd", bench.program("planted")).split()
    loader = linked[linked.index("libOpenCL.so.1") + 2]
    peer = str(bench.options.peer.resolve())
    return ["env", f"CLI_OpenCLFileName={loader}", peer, "-q", "-h", "-d"]


def chromium(bench: Bench, *arguments: str) -> str:
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={bench.folder}/browser"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    return bench.output(
        shutil.which("chromium") or sys.exit("chromium is not installed"), *flags, *arguments
    )


def main(checks: list[Callable[[Bench], None]], parser: argparse.ArgumentParser) -> None:
    """Runs the checks that the command line names, or all. Exits with 1 if a target is missed."""
    by_name = {check.__name__: check for check in checks}
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=", ".join(by_name))
    parser.add_argument("--bin", type=pathlib.Path, default=ROOT / "build" / "bin")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_intermixed_args()
    if unknown := set(options.checks) - set(by_name):
        parser.error(f"unknown checks: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, pathlib.Path(folder))
        for name in options.checks or by_name:
            by_name[name](bench)
    sys.exit(1 if bench.missed else 0)
