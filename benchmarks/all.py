#!/usr/bin/env python3
"""Regenerates the figures of the docs: those of a GPU on the default device, the rest on PoCL.

Without a GPU it says so and makes only the rest. It exits with 1 if a target is missed or a script
fails.
"""

import argparse
import os
import pathlib
import subprocess
import sys

from bench import has_gpu

HERE = pathlib.Path(__file__).resolve().parent
PARTS = {
    "gpu": [
        "drivers.py default",
        "figures.py answers blur tutorial",
        "cycle.py fastest unprofiled latency projection",
        "record.py batch_job blocking batched events host_call --rounds 9",
        "streams.py --rounds 10",
        "whatif.py batch_job host_work --rounds 3",
        "whatif.py launch_bound --rounds 7 --seconds 3",
        "boost.py tiny batch_job copies openmm real_programs --rounds 3",
        "findings.py sampling_cost repairs --rounds 3",
        "sweep.py ladder",
        "daemon.py like_record --rounds 3",
    ],
    "cpu": [
        "drivers.py pocl pocl_basic rusticl oclgrind pocl_7 intel cuda_loader",
        "figures.py timeline libraries picture",
        "cycle.py host_step memory",
        "record.py host_call short_process marks planted_delays job_memory long_trace",
        "findings.py repairs samples",
        "findings.py programs --rounds 10",
        "boost.py tiny rules",
        "boost.py lazy_programs --programs 5000",
        "page.py",
        "sweep.py whole_sweep",
        "daemon.py idle crowd kills churn",
        "endurance.py",
    ],
}


def run(part: str, line: str, options: argparse.Namespace) -> bool:
    script, *words = line.split()
    if script == "figures.py":
        words += ["--out", options.out, "--python", options.python]
    if script in ("streams.py", "boost.py") or "sampling_cost" in words:
        words += ["--python", options.python]
    if script in ("record.py", "streams.py") and options.peer:
        words += ["--peer", options.peer]
    chosen = {"OCL_ICD_VENDORS": "pocl.icd"} if part == "cpu" and script != "drivers.py" else {}
    with open(options.out / f"{part}.txt", "a", encoding="utf-8") as log:
        print(f"\n{line}", flush=True)
        print(f"\n{line}", file=log)
        with subprocess.Popen(
            [sys.executable, "-B", HERE / script, *words, "--bin", options.bin],
            env={**os.environ, **chosen},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            for text in process.stdout or ():
                print(text, end="", flush=True)
                print(text, end="", file=log, flush=True)
    return process.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help="gpu, cpu, or one script of either, as gpu:record"
    )
    parser.add_argument("--bin", type=pathlib.Path, default=HERE.parent / "build" / "bin")
    parser.add_argument("--out", type=pathlib.Path, default=HERE.parent / "build" / "figures")
    parser.add_argument("--peer", help="the Intercept Layer's cliloader")
    parser.add_argument("--python", default="/usr/bin/python3", help="one with pyopencl and OpenMM")
    options = parser.parse_args()
    jobs = [(part, f"{part}:{line.split('.')[0]}", line) for part in PARTS for line in PARTS[part]]
    if unknown := set(options.parts) - {name for job in jobs for name in job[:2]}:
        parser.error(f"unknown parts: {', '.join(unknown)}")
    if not (options.bin / "planted").exists():
        parser.error(f"{options.bin} lacks the benchmarks' programs. Run scripts/test first.")
    jobs = [job for job in jobs if not options.parts or set(job[:2]) & set(options.parts)]
    if any(part == "gpu" for part, _, _ in jobs) and not has_gpu(options.bin):
        if options.parts:
            parser.error("there is no GPU")
        print("There is no GPU, so its figures are left out.")
        jobs = [job for job in jobs if job[0] != "gpu"]
    options.out.mkdir(parents=True, exist_ok=True)
    missed = [line for part, _, line in jobs if not run(part, line, options)]
    sys.exit("Missed or failed: " + "; ".join(missed) if missed else 0)


if __name__ == "__main__":
    main()
