"""Copies into the archive the shared libraries that archive/late_binding.cpp opens."""

import os
import pathlib
import re

import elf
from checks import LIBC
from staging import run

FOLDER = "lib/clgap-bundled"
OPENED = ("libdw.so.1", "libmicrohttpd.so.12", "libsqlite3.so.0")
GLIBC = LIBC | {"ld-linux-x86-64.so.2", "libm.so.6", "librt.so.1"}


def private_name(soname: str) -> str:
    """The dynamic linker takes a loaded library for any other of its name, even a driver's."""
    return f"clgap-{soname}"


def without_folder(content: bytes, folder: pathlib.Path) -> bytes:
    """conda writes its folder into libraries, as the place of configs that clgap has no use for."""
    old = os.fsencode(folder)

    def shorten(text: re.Match[bytes]) -> bytes:
        return text[0].replace(old, b"/dev/null").ljust(len(text[0]), b"\0")

    return re.sub(re.escape(old) + rb"[^\0]*", shorten, content)


def add_libraries(prefix: pathlib.Path, tools: pathlib.Path) -> list[pathlib.Path]:
    """Returns the originals."""
    (prefix / FOLDER).mkdir()
    patchelf = tools / "bin/patchelf"
    originals: dict[str, pathlib.Path] = {}
    waiting = list(OPENED)
    while waiting:
        soname = waiting.pop()
        if soname in originals:
            continue
        originals[soname] = (tools / "lib" / soname).resolve()
        copy = prefix / FOLDER / private_name(soname)
        copy.write_bytes(without_folder(originals[soname].read_bytes(), tools))
        # strip mislays the segments that patchelf adds, so it goes first.
        run("strip", "--strip-unneeded", copy)
        for needed in sorted(set(elf.dynamic(copy, "NEEDED")) - GLIBC):
            run(patchelf, "--replace-needed", needed, private_name(needed), copy)
            waiting.append(needed)
        run(patchelf, "--set-soname", copy.name, copy)
        run(patchelf, "--set-rpath", "$ORIGIN", copy)
    return list(originals.values())
