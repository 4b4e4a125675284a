#!/usr/bin/env python3
"""Checks findings against what their repairs save, and on programs that others wrote."""

import argparse
import collections
import json
import os
import subprocess
from typing import Any

from bench import ROOT, Bench, has_gpu, main

JOBS = ROOT / "tests" / "jobs"
# Those of tests/programs/cases.cpp that need no scripted driver, and what each needs of PoCL.
REPAIRS = {
    "row-copies": ("small-transfers", ""),
    "element-reads": ("small-transfers", ""),
    "mesh-in-pieces": ("small-transfers", ""),
    "same-upload": ("repeated-upload", ""),
    "same-weights": ("repeated-upload", ""),
    "constant-at-create": ("repeated-upload", ""),
    "prime-size": ("work-size", ""),
    "groups-of-one": ("work-size", ""),
    "user-events": ("user-events", ""),
    "cold-readback": ("slow-transfers", ""),
    "narrow-rows": ("slow-transfers", ""),
    "scalar-each-pass": ("blocking-waits", ""),
    "devices-take-turns": ("devices-take-turns", "POCL_DEVICES=pthread pthread"),
}
FFMPEG = """ffmpeg -nostdin -v error -init_hw_device opencl=ocl:0.0 -filter_hw_device ocl -f lavfi
    -i testsrc=size=160x120:rate=25 -frames:v 50
    -vf format=yuv420p,hwupload,avgblur_opencl=3,hwdownload,format=yuv420p -f md5 -"""
HASHCAT = "hashcat -m 0 -a 3 -D 1 --force -O --self-test-disable --quiet --potfile-disable"


def recorded(bench: Bench, *job: object) -> tuple[str, Any]:
    """What the job printed, and its report. hashcat ends with 1 if it finds nothing."""
    words = [bench.program("clgap"), "record", "--force", "-o", "trace", "--json", "report", "--"]
    done = subprocess.run(
        [*words, *map(str, job)], capture_output=True, text=True, check=False, cwd=bench.folder
    )
    return done.stdout, json.loads((bench.folder / "report").read_text())


def repairs(bench: Bench) -> None:
    program = bench.options.bin.resolve().parent / "tests" / "programs" / "cases"
    for case, (cause, setting) in REPAIRS.items():
        if setting and has_gpu(bench.options.bin):
            continue
        job = ["env", *filter(None, [setting]), program, case]

        def cost(job: list[Any] = job, cause: str = cause) -> float:
            found = recorded(bench, *job)[1]["findings"]
            return float(sum(it["cost_ns"] for it in found if it["id"] == cause))

        def loop(*more: str, job: list[Any] = job) -> float:
            return float(bench.output(*job, *more))

        found = bench.interleaved(
            {"cost": cost, "slow": loop, "repaired": lambda: loop("repaired")}
        )
        saved = found["slow"] - found["repaired"]
        bench.judge(
            f"{case}, {cause}",
            f"saves {saved / 1e6:.1f} ms of a stated {found['cost'] / 1e6:.1f} "
            "(target: 0.5 to 1.2 times)",
            0.5 * found["cost"] <= saved <= 1.2 * found["cost"],
        )


def programs(bench: Bench) -> None:
    python = bench.options.python
    jobs: dict[str, list[Any]] = {
        "OpenMM": [python, JOBS / "openmm_water.py", 100, 10, 1.9],
        "pyFAI": [python, JOBS / "pyfai_frames.py", 60],
        "hashcat": [*HASHCAT.split(), "0" * 32, "?l?l?l?l?l"],
        "ffmpeg": FFMPEG.split(),
    }
    for name, job in jobs.items():
        recorded(bench, *job)  # fills the caches
        reports = [recorded(bench, *job)[1] for _ in range(bench.options.rounds)]
        worst = max(it["whole"]["unexplained_ns"] / it["whole"]["idle_ns"] for it in reports)
        bench.judge(f"{name}, unexplained", f"at most {worst:.1%} (target: 10%)", worst <= 0.1)
        ((first, count),) = collections.Counter(
            it["findings"][0]["id"] for it in reports
        ).most_common(1)
        bench.judge(
            f"{name}, first", f"{first} in {count} of {len(reports)}", count >= 0.9 * len(reports)
        )


def samples(bench: Bench) -> None:
    """What sampling takes of the collector and of the trace, in a job that does little else."""
    job = [bench.options.python, JOBS / "pyfai_frames.py", 5000]
    figures = []
    for option in ("--timing=auto", "--no-host-samples"):
        words = [bench.program("clgap"), "record", "--force", "--no-calibration", "-o", "trace"]
        # The last of the job's commands reads its collector's CPU time.
        line = ['"$@" >/dev/null; cat /proc/$PPID/stat', "job", *job]
        stat = bench.output(*words, option, "--", "sh", "-c", *line).rpartition(")")[2].split()
        seconds = bench.clgap("report", "trace")["whole"]["wall_ns"] / 1e9
        cpu = (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
        figures.append((cpu / seconds, (bench.folder / "trace").stat().st_size / seconds))
    share = figures[0][0]
    bench.judge("the collector", f"{share:.1%} of a core (target: 3%)", share <= 0.03)
    hour = 3600 * (figures[0][1] - figures[1][1]) / 1e6
    bench.judge("an hour of samples", f"{hour:.1f} MB at this rate (target: 20)", hour <= 20)


def sampling_cost(bench: Bench) -> None:
    """What sampling adds to a job on a GPU."""
    words = [bench.program("clgap"), "record", "--force", "--no-calibration", "-o", "trace"]
    batch = [bench.program("planted"), "spin1=1000000", "spin2=33000", "bytes=2097152", "pinned=1"]

    def loop(option: str) -> float:
        return float(json.loads(bench.output(*words, option, "--", *batch))["loop_ns"])

    found = bench.interleaved(
        {"on": lambda: loop("--timing=auto"), "off": lambda: loop("--no-host-samples")}
    )
    added = found["on"] / found["off"] - 1
    bench.judge("the batch job", f"{added:+.2%} (target: 0.5%)", added <= 0.005)
    job = [bench.options.python, ROOT / "benchmarks" / "paused_collector.py"]
    printed = bench.output(*words, "--", *job, JOBS / "openmm_water.py", 0, 0, 3)
    added, margin = json.loads(printed.splitlines()[-1])
    bench.judge("OpenMM", f"{added:+.2%} ± {margin:.2%} (target: 0.5%)", added <= 0.005)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--python", default="/usr/bin/python3", help="one that has OpenMM and pyFAI"
    )
    main([repairs, programs, samples, sampling_cost], parser)
