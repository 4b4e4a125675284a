#!/usr/bin/env python3
"""Cycle, record and report on each driver: the rows of the table in docs/drivers.md."""

import argparse
import json
import os
import pathlib
import subprocess
from collections.abc import Callable
from unittest import mock

from bench import Bench, main

ITERATIONS = 100
CONFIG = {
    "iterations": ITERATIONS,
    "buffers": {"data": {"size": 4096}},
    "steps": [
        {"name": "load", "write": "data"},
        {"name": "kernel", "spin": "500 us", "buffer": "data"},
        {"name": "store", "read": "data"},
    ],
}


def examine(bench: Bench, title: str) -> None:
    """Sound: right results, exact counts, the planted host time, and no invented device time."""
    cycle = bench.clgap(
        "cycle",
        bench.config(CONFIG),
        "--iterations",
        40,
        "--variants",
        "blocking,batched:4+pinned,pipelined",
    )
    job = [
        bench.program("planted"),
        f"iterations={ITERATIONS}",
        "spin1=2000",
        "spin2=0",
        "bytes=4096",
        "host_us=5000",
    ]
    record = [
        bench.program("clgap"),
        "record",
        "--force",
        "-o",
        "trace",
        "--json",
        "live.json",
        "--",
    ]
    printed = json.loads(bench.output(*record, *job))
    (live,) = json.loads((bench.folder / "live.json").read_text())["runs"]
    (run,) = bench.clgap("report", "trace")["runs"]
    checks = {it["id"]: it["status"] for it in bench.clgap("doctor")["checks"]}
    host = run["ledger"]["host_ns"] / printed["host_ns"] - 1
    counts = [it["count"] for it in run["commands"]]
    device = run["devices"][0]
    bench.judge(
        f"{title} ({device['name']}, driver {device['driver']})",
        f"cycle {cycle['runs'][0]['trust']['verdict']}, recording {run['trust']['verdict']} "
        f"{[it['id'] for it in run['trust']['reasons']]}, {sum(counts)} commands, "
        f"host time {host:+.1%}, "
        f"layer {checks['inject-layer']}, loader {checks['inject-loader']}",
        cycle["verified"]
        and counts == [ITERATIONS] * 4
        and live["ledger"] == run["ledger"]
        and abs(host) <= 0.05
        and all(
            (it["ledger"]["kernel_ns"] > 0) == (it["trust"]["verdict"] != "untrusted")
            for it in [run, *cycle["runs"]]
        ),
    )


def conda_prefix(bench: Bench, package: str) -> pathlib.Path:
    prefix: pathlib.Path = bench.options.bin.resolve().parent / "drivers" / package
    if not (prefix / "lib").is_dir():
        subprocess.run(
            [
                "micromamba",
                "create",
                "--yes",
                "--quiet",
                "--prefix",
                prefix,
                "--channel",
                "conda-forge",
                package,
            ],
            check=True,
        )
    return prefix


def driver(name: str, package: str = "", **variables: str) -> Callable[[Bench], None]:
    """`{}` in a variable stands for where conda-forge's package is installed."""

    def check(bench: Bench) -> None:
        prefix = conda_prefix(bench, package) if package else ""
        with mock.patch.dict(os.environ, {key: it.format(prefix) for key, it in variables.items()}):
            examine(bench, name)

    check.__name__ = name
    return check


if __name__ == "__main__":
    main(
        [
            driver("default"),
            driver("pocl", OCL_ICD_VENDORS="pocl.icd"),
            driver("pocl_basic", OCL_ICD_VENDORS="pocl.icd", POCL_DEVICES="basic"),
            driver("rusticl", OCL_ICD_VENDORS="rusticl.icd", RUSTICL_ENABLE="llvmpipe"),
            driver("oclgrind", OCL_ICD_VENDORS="/usr/lib/oclgrind/liboclgrind-rt-icd.so"),
            driver("pocl_7", "pocl-cpu", OCL_ICD_VENDORS="{}/etc/OpenCL/vendors"),
            driver(
                "intel",
                "intel-opencl-rt",
                OCL_ICD_VENDORS="{}/etc/OpenCL/vendors",
                LD_LIBRARY_PATH="{}/lib",
            ),
            driver(
                "cuda_loader",
                "cuda-opencl",
                LD_LIBRARY_PATH="{}/targets/x86_64-linux/lib",
                OCL_ICD_FILENAMES="libpocl.so.2",
            ),
        ],
        argparse.ArgumentParser(description=__doc__),
    )
