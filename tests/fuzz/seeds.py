"""seeds.py BUILD FOLDER: makes small valid inputs for each fuzzer, from real runs on PoCL."""

import json
import os
import pathlib
import shutil
import struct
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[2]
SCENARIOS = ["marks", "commands", "polling", "barrier", "callbacks"]
# From src/wire/pool.hpp: the header up to its labels, and where states and chunks begin.
HEADER_BYTES, STATES_AT, CHUNKS_AT, CHUNK_BYTES = 256, 4096, 135168, 16384


def as_text(content):
    length, size = b"", len(content)
    while size >= 0x80:
        length, size = length + bytes([size & 0x7F | 0x80]), size >> 7
    return length + bytes([size]) + content


def blocks_of(trace):
    at, texts = 12, b""
    while at < len(trace):
        end = at + 8 + struct.unpack_from("<I", trace, at + 4)[0]
        texts += as_text(subprocess.check_output(["zstd", "-d"], input=trace[at + 8 : end]))
        at = end
    return texts


def brief_pool(pool):
    brief = bytearray(pool[:HEADER_BYTES])
    struct.pack_into("<I", brief, 12, 4)
    for chunk in range(4):
        state = pool[STATES_AT + 64 * chunk :][:64]
        at = CHUNKS_AT + CHUNK_BYTES * chunk
        brief += state + pool[at : at + struct.unpack_from("<I", state, 4)[0]]
    return brief


def shortened(value):
    """Long lists only slow the fuzzer. A loop's order must go on naming its commands."""
    if isinstance(value, dict):
        return {
            key: [0] * len(it) if key == "order" else shortened(it) for key, it in value.items()
        }
    if isinstance(value, list):
        return [shortened(it) for it in (value[:2] if len(value) > 6 else value)]
    return value


def main(build, corpus, work):
    clgap = build / "bin" / "clgap"
    environment = {**os.environ, "OCL_ICD_VENDORS": "pocl.icd"}

    def run(*words, **more):
        subprocess.run(
            words, cwd=work, env={**environment, **more}, capture_output=True, check=True
        )

    for reader in ("config", "pool", "report", "trace"):
        (corpus / reader).mkdir(parents=True)
    for name in SCENARIOS:
        program = [build / "tests" / "programs" / "scenarios", name]
        run(clgap, "record", "-o", f"{name}.clgap", "--json", f"{name}.json", "--", *program)
        (work / name).mkdir()
        run(*program, CLGAP_SPOOL=name, LD_PRELOAD=str(build / "lib/clgap/libclgap_recorder.so"))
        (pool,) = (work / name).iterdir()
        (corpus / "pool" / name).write_bytes(brief_pool(pool.read_bytes()))
    for trace in [*work.glob("*.clgap"), *ROOT.glob("tests/fixtures/*.clgap")]:
        shutil.copy(trace, corpus / "trace")
        for options in (0, 7, 12):
            content = bytes([options]) + blocks_of(trace.read_bytes())
            (corpus / "trace" / f"{trace.stem}-{options}").write_bytes(content)

    shutil.copytree(ROOT / "tests" / "fixtures", work / "state")
    (work / "state" / "history-v1.db").rename(work / "state" / "history.db")
    for command in (
        "devices",
        "doctor",
        "floor --seconds 0.3",
        "cycle launch-bound --iterations 20 --variants blocking,batched:2",
        "whatif marks.clgap --seconds 1",
        "compare marks.clgap barrier.clgap",
        "sweep blur-21 --sizes 8,16 --only beginner,separable,host-running",
        "history --state state",
    ):
        run(clgap, *command.split(), "--json", command.split()[0] + ".json")
    for report in work.glob("*.json"):
        content = json.dumps(shortened(json.loads(report.read_text())), separators=(",", ":"))
        (corpus / "report" / report.name).write_text(content)
        run(clgap, "report", corpus / "report" / report.name)
    for config in [*ROOT.glob("configs/**/*.json"), *ROOT.glob("tests/fixtures/*-config.json")]:
        shutil.copy(config, corpus / "config")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(*(pathlib.Path(it).resolve() for it in (*sys.argv[1:3], folder)))
