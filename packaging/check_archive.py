"""Unpacks the archive, reads its binaries, and runs them: here, and under glibc 2.28."""

import json
import os
import pathlib
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator

import bundle
import elf
from checks import RECORDER, common_faults, require_none
from staging import ROOT, run

OLDEST_GLIBC = (2, 28)


def linking_faults(prefix: pathlib.Path) -> Iterator[str]:
    bundled = {path.name for path in (prefix / bundle.FOLDER).iterdir()}
    for path in elf.binaries(prefix):
        for version in elf.glibc_versions(path):
            is_number = re.fullmatch(r"[\d.]+", version)
            if not is_number or tuple(map(int, version.split("."))) > OLDEST_GLIBC:
                yield f"{path.name} needs GLIBC_{version}"
        allowed = bundle.GLIBC | (bundled if path.name in bundled else set())
        for name in set(elf.dynamic(path, "NEEDED")) - allowed:
            yield f"{path.name} needs {name}"
    for name in elf.exports(prefix / "bin/clgap"):
        # What is left are copies of glibc's own variables.
        if re.match(r"_Z|__cxa_|_Unwind|GOMP_|omp_|ZSTD_|cl[A-Z]", name):
            yield f"clgap exports {name}, which a driver could be bound to"


def driver_faults(prefix: pathlib.Path, folder: pathlib.Path) -> Iterator[str]:
    """With this machine's loader, and PoCL."""
    clgap = prefix / "bin/clgap"
    cycle = [clgap, "cycle", "launch-bound", "--variants", "blocking", "--iterations", "20"]
    pocl = {"OCL_ICD_VENDORS": "pocl.icd"}
    run(clgap, "record", "--json", "job.json", "--", *cycle, variables=pocl, cwd=folder)
    runs = json.loads((folder / "job.json").read_text())["runs"]
    if not any(it["type"] == "kernel" for job in runs for it in job["commands"]):
        yield "a recording of `clgap cycle` has no kernel"
    if bundle.FOLDER in run(clgap, "env", "--state", folder / "state"):
        yield "`clgap env` gives a job the bundled libraries"

    # A job inherits what clgap's OpenMP runtime left of its processors.
    bound = {"OMP_PROC_BIND": "true"}
    if run(clgap, "record", "--", "nproc", variables=bound, cwd=folder) != run("nproc"):
        yield "with OMP_PROC_BIND set, a recorded job loses processors"


def daemon_faults(clgap: pathlib.Path, state: pathlib.Path, old: dict[str, str]) -> Iterator[str]:
    command = [str(clgap), "daemon", "--state", str(state), "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, env={**os.environ, **old}, stderr=subprocess.PIPE) as daemon:
        try:
            deadline = time.monotonic() + 60
            while daemon.poll() is None and time.monotonic() < deadline:
                if (state / "address").exists():
                    run(clgap, "top", "--once", "--state", state, variables=old)
                    break
                time.sleep(0.05)
        finally:
            daemon.terminate()
        log = daemon.communicate()[1].decode(errors="replace")
    if daemon.returncode != 0:
        yield f"under glibc 2.28 the daemon ended with {daemon.returncode}: {log}"


def old_glibc_faults(
    prefix: pathlib.Path, tools: pathlib.Path, folder: pathlib.Path
) -> Iterator[str]:
    """Changes the program to start under the sysroot's glibc, where no OpenCL loader works."""
    glibc = tools / "x86_64-conda-linux-gnu/sysroot/lib64"
    clgap = prefix / "bin/clgap"
    run(tools / "bin/patchelf", "--set-interpreter", glibc / "ld-linux-x86-64.so.2", clgap)
    (folder / "libOpenCL.so.1").touch()
    old = {"LD_LIBRARY_PATH": f"{folder}:{glibc}", "LD_BIND_NOW": "1"}

    run(clgap, "report", ROOT / "tests/fixtures/planted-v2.clgap", variables=old)
    run(clgap, "sweep", "blur-21", "--sizes", "64", "--only", "host-parallel", variables=old)
    if "no OpenCL loader" not in run(clgap, "devices", variables=old, status=3):
        yield "a missing loader is not named"
    yield from daemon_faults(clgap, folder / "state", old)

    # A preload that fails is only a warning, so the linker is asked what it has loaded.
    for library in (prefix / "lib/clgap" / RECORDER, *(prefix / bundle.FOLDER).iterdir()):
        search = f"{library.parent}:{glibc}"
        preload = {**old, "LD_LIBRARY_PATH": search, "LD_PRELOAD": library.name}
        run(clgap, "--version", variables=preload)
        if str(library) not in run(clgap, variables={**preload, "LD_TRACE_LOADED_OBJECTS": "1"}):
            yield f"glibc 2.28 cannot load {library.name}"


def check_archive(archive: pathlib.Path, tools: pathlib.Path, private: list[pathlib.Path]) -> None:
    with tempfile.TemporaryDirectory(prefix="clgap check ") as scratch:
        folder = pathlib.Path(scratch)
        run("tar", "-xf", archive, "-C", folder)
        (prefix,) = folder.iterdir()
        require_none([*common_faults(prefix, [ROOT, tools, *private]), *linking_faults(prefix)])
        require_none([*driver_faults(prefix, folder), *old_glibc_faults(prefix, tools, folder)])
