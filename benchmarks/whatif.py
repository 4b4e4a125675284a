#!/usr/bin/env python3
"""Holds the predictions of `clgap whatif` against the really changed `planted`."""

import argparse
import functools
import json
import statistics

from bench import Bench, main

BATCH_JOB = ["spin1=1000000", "spin2=33000", "bytes=2097152"]
CHANGES = {
    "batched": ["wait_every=20"],
    "pinned": ["pinned=1"],
    "batched+pinned": ["wait_every=20", "pinned=1"],
}


def loop_ns(bench: Bench, job: list[str], *wrapper: str) -> float:
    return float(json.loads(bench.output(*wrapper, bench.program("planted"), *job))["loop_ns"])


def predict(bench: Bench, title: str, job: list[str]) -> list[str]:
    """Each round records the blocking job anew. Returns the verdicts on batching alone."""
    predicted: dict[str, list[float]] = {option: [] for option in CHANGES}
    errors, verdicts = [], []
    length = ["--seconds", bench.options.seconds] if bench.options.seconds else []

    def recorded() -> float:
        recorder = [bench.program("clgap"), "record", "-o", "trace", "--force", "--"]
        took_ns = loop_ns(bench, job, *recorder)
        report = bench.clgap("whatif", "trace", *length)
        errors.append(report["twin"]["error_ratio"])
        for option in report["options"]:
            predicted.get(option["id"], []).append(option["predicted_ns"])
            if option["id"] == "batched":
                verdicts.append(option["verdict"])
        return took_ns

    actual = bench.interleaved(
        {
            "recorded": recorded,
            **{
                option: functools.partial(loop_ns, bench, [*job, *change])
                for option, change in CHANGES.items()
            },
        }
    )
    bench.judge(
        f"{title}, recorded in {actual['recorded'] / 1e6:,.0f} ms, its twins",
        ", ".join(f"{error:+.1%}" for error in errors),
        abs(statistics.median(errors)) <= 0.1,
    )
    for option, values in predicted.items():
        bench.judge_ratio(
            f"{title}, {option}, ms (from {min(values) / 1e6:,.0f} to {max(values) / 1e6:,.0f})",
            statistics.median(values) / 1e6,
            actual[option] / 1e6,
            0.1,
        )
    return verdicts


def batch_job(bench: Bench) -> None:
    verdicts = predict(bench, "the batch job", BATCH_JOB)
    bench.judge("batching alone", ", ".join(verdicts), set(verdicts) == {"no-gain"})


def launch_bound(bench: Bench) -> None:
    predict(bench, "empty kernels", ["spin1=0", "spin2=0", "bytes=64", "iterations=20000"])


def host_work(bench: Bench) -> None:
    predict(bench, "with host work", [*BATCH_JOB, "host_us=2000"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", help="for each run of whatif, in place of its default")
    main([batch_job, launch_bound, host_work], parser)
