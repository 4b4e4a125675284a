#!/usr/bin/env python3
"""100 million commands through `clgap record` and `clgap daemon`, as fast as PoCL can run them."""

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from daemon import running
from typing import Any

from bench import Bench, main, memory_mib


def job(bench: Bench) -> list[str]:
    iterations = f"iterations={bench.options.commands // 4}"
    return [
        "env",
        "POCL_DEVICES=basic",
        bench.program("planted"),
        "spin1=0",
        "spin2=0",
        "bytes=64",
        iterations,
    ]


def sample_memory(pid: int, goes_on: Callable[[], bool]) -> list[float]:
    """Without the pool, which is a file, and the same size for any job."""
    readings = []
    while goes_on():
        readings.append(memory_mib(pid, "RssAnon"))
        time.sleep(0.25)
    return readings


def judge(bench: Bench, who: str, run: Any, printed: bytes, readings: list[float]) -> None:
    wanted = bench.options.commands
    counts = [it["count"] for it in run["commands"]]
    loop_ns = json.loads(printed)["loop_ns"]
    bench.judge(
        f"{who}, {wanted:,} commands at {wanted / loop_ns * 1e9:,.0f} a second",
        f"{sum(counts):,} counted, {run['lost']} lost, {run['loop']['iterations']:,} iterations; "
        f"done {len(readings) / 4 - loop_ns / 1e9:.0f} s after the job",
        counts == [wanted // 4] * 4
        and run["loop"]["iterations"] == wanted // 4
        and run["complete"],
    )
    bench.judge_ratio(
        f"{who}, the loop's time against the job's own, ms",
        run["loop"]["total_ns"] / 1e6,
        loop_ns / 1e6,
        0.01,
    )
    early, peak = max(readings[: len(readings) // 4 + 1]), max(readings)
    bench.judge(
        f"{who}, peak memory",
        f"{early:.0f} MiB in the first quarter, {peak:.0f} in all (target: at most 16 more)",
        peak <= early + 16,
    )


def record(bench: Bench) -> None:
    options = [
        "--timing",
        "all",
        "--max-detail",
        "64MiB",
        "--no-calibration",
        "--force",
        "-o",
        "trace",
    ]
    words = [bench.program("clgap"), "record", *options, "--", *job(bench)]
    with subprocess.Popen(
        words, cwd=bench.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        readings = sample_memory(process.pid, lambda: process.poll() is None)
        printed = process.communicate()[0]
    (run,) = bench.clgap("report", "trace")["runs"]
    judge(bench, "record, from its trace", run, printed, readings)
    print(f"        the trace has {(bench.folder / 'trace').stat().st_size / 2**20:.0f} MiB")


def daemon(bench: Bench) -> None:
    with running(bench) as watcher, subprocess.Popen(
        [*watcher.shell, *job(bench)], stdout=subprocess.PIPE
    ) as process:
        spool = watcher.state / "spool"
        readings = sample_memory(
            watcher.process.pid, lambda: process.poll() is None or any(spool.iterdir())
        )
        (run,) = bench.clgap("history", "--state", watcher.state, "last")["runs"]
        judge(bench, "the daemon", run, process.communicate()[0], readings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", type=int, default=100_000_000)
    main([record, daemon], parser)
