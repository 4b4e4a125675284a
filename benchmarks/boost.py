#!/usr/bin/env python3
"""Checks what `clgap boost` saves, and that the random programs guard each of its safety rules."""

import argparse
import collections
import concurrent.futures
import json
import os
import pathlib
import shutil
import statistics
import sys
from collections.abc import Callable
from typing import Any

from bench import ROOT, Bench, has_gpu, main
from booster_rules import RULES

JOBS = ROOT / "tests" / "jobs"
ALL = "trial,pin,flush,sleep-waits,defer-waits"
BATCH = ["spin1=1000000", "spin2=33000", "bytes=2097152", "iterations=350"]


def printed(bench: Bench, *job: object) -> Any:
    """What a job prints, and the CPU time of all that it ran."""
    before = os.times()
    said = json.loads(bench.output(*job))
    return {**said, "cpu_s": sum(os.times()[2:4]) - sum(before[2:4])}


def compare(bench: Bench, job: list[Any], target: float, goal: str = "") -> float:
    """`target` is a share of the bare time, or with `goal` of the time with that argument.

    Returns the share of the bare job's CPU time that the boosted one and its collector take.
    """
    words = [bench.program("clgap"), "boost", "--fixes", "all", "--force", "--no-calibration"]
    words += ["-o", "trace", "--json", "report", "--"]
    said: dict[str, list[Any]] = collections.defaultdict(list)
    stated = []

    def loop(side: str, *command: object) -> float:
        said[side].append(printed(bench, *command))
        return float(said[side][-1]["loop_ns"])

    def boosted() -> float:
        loop_ns = loop("boosted", *words, *job)
        report = json.loads((bench.folder / "report").read_text())
        saving_ns = report["runs"][0]["boost"]["saving_ns"]
        stated.append(saving_ns / (loop_ns + saving_ns))
        return loop_ns

    sides = {"bare": lambda: loop("bare", *job), "boosted": boosted}
    if goal:
        sides["goal"] = lambda: loop("goal", *job, goal)
    found = bench.interleaved(sides)
    share = found["boosted"] / found.get("goal", found["bare"])
    checksums = {it.get("checksum") for side in said.values() for it in side}
    bare = sorted(it["loop_ns"] / 1e9 for it in said["bare"])
    bench.judge(
        " ".join(pathlib.Path(str(word)).name for word in job),
        f"{share:.1%}; bare runs {bare[0]:.2f} to {bare[-1]:.2f} s (target: {target:.0%})",
        share <= target and len(checksums) == 1,
    )
    saved, claim = 1 - found["boosted"] / found["bare"], statistics.median(stated)
    bench.judge("  its saving", f"{saved:.1%}, stated as {claim:.1%}", abs(saved - claim) <= 0.05)
    cpu = {side: statistics.median(it["cpu_s"] for it in runs) for side, runs in said.items()}
    return float(cpu["boosted"] / cpu["bare"])


def tiny(bench: Bench) -> None:
    job = [bench.program("planted"), "spin1=0", "spin2=0", "bytes=64", "iterations=70000"]
    compare(bench, job, 0.6 if has_gpu(bench.options.bin) else 0.75)


def batch_job(bench: Bench) -> None:
    share = compare(bench, [bench.program("planted"), *BATCH], 1.02, "pinned=1")
    bench.judge("  its CPU time", f"{share:.0%} (target: 33%)", share <= 1 / 3)


def copies(bench: Bench) -> None:
    for *sizes, target in (
        (45000, 16384, 40, 0.72),
        (2200, 524288, 50000, 0.85),
        (550, 8388608, 5000, 0.40),
        (1700, 16384, 400000, 800, 0.60),
    ):
        compare(bench, [bench.options.python, JOBS / "copies_job.py", *sizes], target)


def openmm(bench: Bench) -> None:
    compare(bench, [bench.options.python, JOBS / "openmm_water.py", 22000, 0, 3], 1.04)


def digests(bench: Bench, library: pathlib.Path, fixes: str, first: int, count: int) -> list[str]:
    """Of random programs on the lazy driver."""
    tests = bench.options.bin.resolve().parent / "tests"
    settings = {
        "OCL_ICD_VENDORS": tests / "lazy_driver" / "liblazy_driver.so",
        "LD_PRELOAD": tests / "fake_driver" / "libfake_clock.so",
        "OPENCL_LAYERS": library / "libclgap_recorder.so",
        "CLGAP_BOOST": fixes,
    }
    words = ["env", *(f"{name}={value}" for name, value in settings.items())]
    lines = bench.output(*words, tests / "random_programs" / "random_programs", first, count)
    return [line.split()[1] for line in lines.splitlines()]


def differing(bare: list[str], boosted: list[str], first: int = 0) -> list[int]:
    """The seeds."""
    pairs = enumerate(zip(bare, boosted, strict=True), first)
    return [seed for seed, (one, other) in pairs if one != other or not one.endswith("/0")]


def judge_programs(bench: Bench, name: str, wrong: list[int]) -> None:
    said = f"{len(wrong)} differ, such as the seeds {wrong[:10]}" if wrong else "none differs"
    bench.judge(name, said, not wrong)


def in_parallel(
    bench: Bench, faults: Callable[[int], list[int]], count: int, step: int
) -> list[int]:
    firsts = range(bench.options.seed, bench.options.seed + count, step)
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return [seed for seeds in pool.map(faults, firsts) for seed in seeds]


def lazy_programs(bench: Bench) -> None:
    library = bench.options.bin.resolve().parent / "lib" / "clgap"
    count, step = bench.options.programs or 100_000, 500

    def faults(first: int) -> list[int]:
        fixes = [ALL, "trial,pin", "trial,defer-waits", "pin,defer-waits"][first // step % 4]
        bare, boosted = (digests(bench, library, it, first, step) for it in ("", fixes))
        return differing(bare, boosted, first)

    wrong = in_parallel(bench, faults, count, step)
    judge_programs(bench, f"{count:,} programs on the lazy driver", wrong)


def real_programs(bench: Bench) -> None:
    count, step = bench.options.programs or 1000, 10
    program = bench.options.bin.resolve().parent / "tests/random_programs/random_programs"
    boost = [bench.program("clgap"), "boost", "--trial", "--no-calibration", "--no-host-samples"]
    runs: list[Any] = []

    def faults(first: int) -> list[int]:
        job = [program, first, step, 1000]
        report = bench.folder / f"{first}.json"
        words = [*boost, "-o", f"{first}.clgap", "--json", report, "--", *job]
        sides = [bench.output(*it).splitlines() for it in (job, words)]
        runs.extend(json.loads(report.read_text())["runs"])
        bare, boosted = ([line.split()[1] for line in side] for side in sides)
        return differing(bare, boosted, first)

    judge_programs(
        bench, f"{count:,} programs on this device", in_parallel(bench, faults, count, step)
    )
    pinning = sum(bool(it["boost"] and it["boost"]["pinned_bytes"]) for it in runs)
    print(f"        {pinning} of them had memory pinned")


def first_fault(bench: Bench, bare: list[str], name: str, old: str, new: str) -> int | None:
    """Builds the booster with that change. Returns how many programs it took for one to differ."""
    source = bench.folder / "booster"
    shutil.copytree(ROOT / "src" / "booster", source, dirs_exist_ok=True)
    text = (source / name).read_text()
    if old not in text:
        sys.exit(f"src/booster/{name} no longer holds {old!r}; mend booster_rules.py")
    (source / name).write_text(text.replace(old, new))
    (source / "all").write_text("".join(f'#include "{it}"\n' for it in source.glob("*.cpp")))
    flags = "-std=c++20 -w -shared -fPIC -fno-exceptions -I. -xc++"
    flags += " -DCL_TARGET_OPENCL_VERSION=300 -DCL_USE_DEPRECATED_OPENCL_1_0_APIS"
    bench.output(
        "g++", *flags.split(), f"-I{ROOT}/src", source / "all", "-o", "libclgap_booster.so"
    )
    step = 100
    for first in range(0, len(bare), step):
        for fixes in ("trial,pin", "trial,defer-waits", "trial,pin,defer-waits"):
            if differing(
                bare[first : first + step], digests(bench, bench.folder, fixes, first, step)
            ):
                return first + step
    return None


def rules(bench: Bench) -> None:
    """Without any one of the booster's safety rules, some random program must go wrong."""
    library = bench.options.bin.resolve().parent / "lib" / "clgap"
    bare = digests(bench, library, "", 0, bench.options.programs or 2000)
    shutil.copy(library / "libclgap_recorder.so", bench.folder)
    whole = first_fault(bench, bare, "pin.cpp", "", "")
    bench.judge("with all rules", "some differ" if whole else "none differs", not whole)
    for rule, *change in RULES:
        if bench.options.rule in rule:
            count = first_fault(bench, bare, *change)
            bench.judge(
                rule, f"caught within {count} programs" if count else "not caught", bool(count)
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default="/usr/bin/python3", help="one with pyopencl and OpenMM")
    parser.add_argument("--programs", type=int, help="how many random programs to run")
    parser.add_argument("--seed", type=int, default=0, help="that of the first of those")
    parser.add_argument("--rule", default="", help="check only the rules with these words")
    main([tiny, batch_job, copies, openmm, lazy_programs, real_programs, rules], parser)
