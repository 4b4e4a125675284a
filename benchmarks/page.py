#!/usr/bin/env python3
"""The HTML page of a long trace against its targets. docs/benchmarks.md has the figures."""

import argparse
import time

from bench import Bench, chromium, main


def open_seconds(bench: Bench, address: str, charts: int) -> float:
    """From the start of a browser until it has run the page's scripts."""
    begin = time.monotonic()
    document = chromium(bench, "--dump-dom", address)
    seconds = time.monotonic() - begin
    if document.count("<canvas") != charts:
        raise SystemExit(f"{address} drew {document.count('<canvas')} charts, not {charts}")
    return seconds


def long_page(bench: Bench) -> None:
    job = [bench.program("planted"), "spin1=0", "spin2=0", "bytes=64", "iterations=4000000"]
    record = [bench.program("clgap"), "record", "--timing", "all", "-o", "trace", "--"]
    bench.output(*record, "env", "POCL_DEVICES=basic", *job)
    (run,) = bench.clgap("report", "trace", "--html", "page.html")["runs"]
    page = bench.folder / "page.html"
    size = page.stat().st_size
    commands = sum(it["count"] for it in run["commands"])
    bench.judge(f"page of {commands:,} commands", f"{size:,} bytes (target: 3 MB)", size < 3e6)
    seconds = bench.interleaved(
        {
            "page": lambda: open_seconds(bench, page.as_uri(), 3),
            "blank": lambda: open_seconds(bench, "about:blank", 0),
        }
    )
    bench.judge(
        "opening it, with the browser's start",
        f"{seconds['page']:.2f} s, against {seconds['blank']:.2f} s for a blank page (target: 2 s)",
        seconds["page"] <= 2,
    )


if __name__ == "__main__":
    main([long_page], argparse.ArgumentParser(description=__doc__))
