#!/usr/bin/env python3
"""Holds `clgap daemon` against its targets, on the default device."""

import argparse
import contextlib
import json
import os
import pathlib
import random
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from typing import Any

from bench import Bench, main, memory_mib

# This driver runs a command inside its call, so that 50 jobs fit on two cores.
LIGHT = ["env", "POCL_DEVICES=basic"]


class Daemon:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.state = bench.folder / f"state-{time.monotonic_ns()}"
        exports = bench.output(bench.program("clgap"), "env", "--state", self.state)
        self.shell = ["sh", "-c", 'eval "$0" && exec "$@"', exports]
        self.start()

    def launch(self) -> None:
        (self.state / "address").unlink(missing_ok=True)
        words = ["daemon", "--state", str(self.state), "--listen", "127.0.0.1:0"]
        self.process = subprocess.Popen(
            [self.bench.program("clgap"), *words], env={**os.environ, "CLGAP_LOG": "warn"}
        )

    def start(self) -> None:
        self.launch()
        while not (self.state / "address").exists():
            if self.process.poll() is not None:
                raise SystemExit("the daemon did not start")
            time.sleep(0.01)
        self.url = "http://" + (self.state / "address").read_text().strip()

    def stop(self) -> float:
        """How many seconds that took."""
        begin = time.monotonic()
        self.process.terminate()
        self.process.wait()
        return time.monotonic() - begin

    def get(self, path: str) -> bytes:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(self.url + path, timeout=30) as answer:
            return bytes(answer.read())

    def jobs(self) -> Any:
        return json.loads(self.get("/api/v1/jobs?limit=100"))["jobs"]

    def settle(self) -> None:
        while any((self.state / "spool").iterdir()):
            time.sleep(0.05)

    def proc(self, name: str) -> pathlib.Path:
        return pathlib.Path(f"/proc/{self.process.pid}/{name}")

    def cpu_seconds(self) -> float:
        # The id that clock_getcpuclockid gives: all threads, also those that have ended.
        return time.clock_gettime((~self.process.pid << 3) | 2)

    def memory_mib(self, key: str) -> float:
        return memory_mib(self.process.pid, key)

    def paced(self, rate: int, watched: bool = True) -> "subprocess.Popen[bytes]":
        words = [*LIGHT, self.bench.program("../tests/programs/scenarios"), "paced", str(rate)]
        job = subprocess.Popen(
            (self.shell if watched else []) + words,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        if job.stdout is None or job.stdout.readline() != b"ready\n":
            raise SystemExit("a job did not start")
        return job


@contextlib.contextmanager
def running(bench: Bench) -> Iterator[Daemon]:
    daemon = Daemon(bench)
    try:
        yield daemon
    finally:
        daemon.stop()


def outcome(job: "subprocess.Popen[bytes]") -> Any:
    return json.loads(job.communicate()[0])


def idle(bench: Bench) -> None:
    with running(bench) as daemon:
        time.sleep(1)
        before, seconds = daemon.cpu_seconds(), 20
        time.sleep(seconds)
        share = (daemon.cpu_seconds() - before) / seconds
        bench.judge("idle", f"{share:.4%} of a core (target: 0.1%)", share < 0.001)

        delays = []
        for _ in range(10):
            time.sleep(random.random())
            begin = time.monotonic()
            job = daemon.paced(100)
            while not any(it["pid"] == job.pid for it in daemon.jobs()):
                time.sleep(0.005)
            delays.append(time.monotonic() - begin)
            outcome(job)
        bench.judge(
            "a new job appears",
            f"at most {max(delays):.2f} s after its start (target: 2 s)",
            max(delays) < 2,
        )


def crowd(bench: Bench) -> None:
    with running(bench) as daemon:
        jobs = [daemon.paced(510) for _ in range(50)]
        time.sleep(3)
        counted = sum(it["commands"] for it in daemon.jobs())
        begin, cpu = time.monotonic(), daemon.cpu_seconds()
        answers = []
        while time.monotonic() - begin < 70:
            asked = time.monotonic()
            daemon.get("/metrics")
            answers.append(time.monotonic() - asked)
            time.sleep(0.25)
        seconds = time.monotonic() - begin
        share = (daemon.cpu_seconds() - cpu) / seconds
        rate = (sum(it["commands"] for it in daemon.jobs()) - counted) / seconds
        memory = daemon.memory_mib("VmHWM")
        bench.judge("50 jobs", f"{rate:,.0f} commands a second (wanted: 100,000)", rate >= 100_000)
        bench.judge("their cost", f"{share:.1%} of a core (target: 25%)", share <= 0.25)
        bench.judge("peak memory", f"{memory:.0f} MiB (target: 200)", memory <= 200)
        bench.judge(
            "/metrics",
            f"median {statistics.median(answers) * 1e3:.1f} ms, "
            f"longest {max(answers) * 1e3:.1f} ms (target: 50)",
            max(answers) <= 0.05,
        )
        stopping = daemon.stop()
        files = len(list((daemon.state / "reports").iterdir()))
        bench.judge(
            "SIGTERM",
            f"{stopping:.2f} s for {files} reports (target: 2 s)",
            stopping <= 2 and files == 50,
        )
        daemon.start()
        made = sum(outcome(job)["commands"] for job in jobs)
        daemon.settle()
        seen, lost = (sum(it[key] for it in daemon.jobs()) for key in ("commands", "lost"))
        bench.judge("commands", f"{seen:,} of {made:,}, {lost} lost", (seen, lost) == (made, 0))


def kills(bench: Bench) -> None:
    """Three jobs side by side: bare, with a steady daemon, and with one that is killed."""
    with running(bench) as steady, running(bench) as victim:
        jobs = [steady.paced(500, watched=False), steady.paced(500), victim.paced(500)]
        for _ in range(50):
            time.sleep(random.uniform(0, 3))
            victim.process.kill()
            victim.process.wait()
            victim.launch()
        victim.stop()
        victim.start()
        bare, calm, shaken = (outcome(job) for job in jobs)
        victim.settle()
        (seen,) = victim.jobs()
        bench.judge(
            "after 50 kills",
            f"{seen['commands']:,} of {shaken['commands']:,} commands, {seen['lost']} lost",
            seen["commands"] + seen["lost"] == shaken["commands"],
        )
        bare_ns, calm_ns, shaken_ns = (
            it["work_ns"] / it["iterations"] for it in (bare, calm, shaken)
        )
        bench.judge(
            "an iteration's work",
            f"{shaken_ns:,.0f} ns, against {calm_ns:,.0f} with a steady daemon "
            f"and {bare_ns:,.0f} bare",
            shaken_ns <= 1.1 * calm_ns,
        )


def churn(bench: Bench) -> None:
    driver = bench.program("../tests/fake_driver/libfake_driver.so")
    job = ["env", f"OCL_ICD_VENDORS={driver}", bench.program("planted"), "spin1=0", "iterations=5"]
    repeat = ["sh", "-c", 'for i in $(seq 1000); do "$@" >/dev/null || exit; done', "sh", *job]
    with running(bench) as daemon:
        readings = []
        for _ in range(10):
            bench.output(*daemon.shell, *repeat)
            daemon.settle()
            time.sleep(1)
            readings.append(
                (
                    daemon.memory_mib("VmRSS"),
                    len(list(daemon.proc("fd").iterdir())),
                    len(list((daemon.state / "spool").iterdir())),
                )
            )
        (memory, files, pools), last = readings[1], readings[-1]
        bench.judge(
            "after 2,000 and 10,000 jobs",
            f"{memory:.1f} and {last[0]:.1f} MiB, {files} and {last[1]} descriptors, "
            f"{pools} and {last[2]} pools",
            last[0] <= 1.1 * memory and last[1:] == (files, 0) and daemon.jobs()[0]["id"] == 10_000,
        )


def like_record(bench: Bench) -> None:
    job = [
        bench.program("planted"),
        "spin1=1000000",
        "spin2=33000",
        "bytes=2097152",
        "pinned=1",
        "host_us=2000",
        "iterations=1000",
    ]
    runs: dict[str, list[Any]] = {"daemon": [], "record": []}
    with running(bench) as daemon:
        for _ in range(bench.options.rounds):
            bench.output(*daemon.shell, *job)
            daemon.settle()
            runs["daemon"] += bench.clgap("history", "--state", daemon.state, "last")["runs"]
            bench.output(bench.program("clgap"), "record", "--force", "-o", "trace", "--", *job)
            runs["record"] += bench.clgap("report", "trace")["runs"]
    for what, total in (
        ("commands", lambda run: sum(it["count"] for it in run["commands"])),
        ("wall time", lambda run: run["wall_ns"]),
        ("kernel time", lambda run: run["ledger"]["kernel_ns"]),
        ("transfer time", lambda run: run["ledger"]["transfer_ns"]),
        ("host time", lambda run: run["ledger"]["host_ns"]),
        ("an iteration", lambda run: run["loop"]["period_ns"]),
    ):
        watched, recorded = (statistics.median(map(total, runs[side])) for side in runs)
        bench.judge_ratio(what, watched, recorded, 0.02)


if __name__ == "__main__":
    main([idle, crowd, kills, churn, like_record], argparse.ArgumentParser(description=__doc__))
