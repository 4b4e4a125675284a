#!/usr/bin/env python3
"""The box-blur sweep against its targets. docs/benchmarks.md has the figures."""

import argparse
import time
from typing import Any

from bench import ROOT, Bench, main


def whole_sweep(bench: Bench) -> None:
    begin = time.monotonic()
    report = bench.clgap("sweep", ROOT / "configs" / "blur-21.json")
    seconds = time.monotonic() - begin
    measured = sum(point["status"] == "measured" for point in report["points"])
    bench.judge("blur-21", f"{seconds:.0f} s for {measured} points (target: 120 s)", seconds <= 120)


def ladder(bench: Bench) -> None:
    """For a GPU: on a CPU the first rung takes hours."""
    config = ROOT / "configs" / "blur-201.json"
    rungs = "beginner,coalesced,register,separable"
    report: Any = bench.clgap("sweep", config, "--sizes", 10000, "--limit", "none", "--only", rungs)
    kernel_ns = {point["implementation"]: point["kernel_ns"] for point in report["points"]}
    for name, time_ns in kernel_ns.items():
        print(f"        {name}: {time_ns / 1e6:,.3f} ms")
    gain = kernel_ns["beginner"] / kernel_ns["separable"]
    bench.judge(
        "top rung against the first", f"{gain:,.0f} times faster (target: 100)", gain >= 100
    )
    copies = kernel_ns["separable"] / report["copies"][0]["copy_ns"]
    bench.judge("top rung against a copy", f"{copies:.2f} times as long (target: 6)", copies <= 6)


if __name__ == "__main__":
    main([whole_sweep, ladder], argparse.ArgumentParser(description=__doc__))
