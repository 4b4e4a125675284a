"""What binutils say of a program or library."""

import pathlib
import re

from staging import files, run


def binaries(folder: pathlib.Path) -> list[pathlib.Path]:
    return [path for path in files(folder) if path.read_bytes().startswith(b"\x7fELF")]


def dynamic(path: pathlib.Path, tag: str) -> list[str]:
    """The values of a tag such as NEEDED."""
    return re.findall(rf"\({tag}\).*?\[(.*)\]", run("readelf", "--dynamic", "--wide", path))


def search_path(path: pathlib.Path) -> list[str]:
    return dynamic(path, "RPATH") + dynamic(path, "RUNPATH")


def exports(path: pathlib.Path) -> list[str]:
    rows = [line.split() for line in run("nm", "--dynamic", "--defined-only", path).splitlines()]
    return [name.split("@")[0] for _, kind, name in rows if kind != "A"]


def glibc_versions(path: pathlib.Path) -> set[str]:
    """Those that it needs, such as "2.17", but also "PRIVATE" or "ABI_DT_RELR"."""
    return set(re.findall(r"Name: GLIBC_(\S+)", run("readelf", "--version-info", "--wide", path)))


def is_stripped(path: pathlib.Path) -> bool:
    return not re.search(r"\.symtab|\.debug_", run("readelf", "--sections", "--wide", path))
