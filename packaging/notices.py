"""Adds the licence texts of what is compiled in or bundled, from the packages that it came in."""

import pathlib
import shutil
from collections.abc import Iterable

from conda import Package
from staging import Failure, run

# Both the package and the archive have code from these.
DEBIAN_HEADERS = (
    "libcli11-dev",
    "libprotozero-dev",
    "nlohmann-json3-dev",
    "opencl-c-headers",
    "opencl-clhpp-headers",
)


def folder_for(prefix: pathlib.Path, name: str) -> pathlib.Path:
    folder = prefix / "share/doc/clgap/licences" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def note_origin(prefix: pathlib.Path, line: str) -> None:
    with (folder_for(prefix, ".") / "VERSIONS").open("a") as versions:
        print(line, file=versions)


def add_debian(prefix: pathlib.Path, names: Iterable[str]) -> None:
    for name in names:
        shutil.copyfile(f"/usr/share/doc/{name}/copyright", folder_for(prefix, name) / "copyright")
        version = run("dpkg-query", "--show", "--showformat=${Version}\n", name).split()[0]
        note_origin(prefix, f"{name} {version}, a Debian package")


def add_common_texts(prefix: pathlib.Path) -> None:
    """Those that other texts refer to, for machines that are not Debian."""
    for name in ("Apache-2.0", "GPL-2", "GPL-3", "LGPL-2.1", "LGPL-3"):
        shutil.copyfile(f"/usr/share/common-licenses/{name}", folder_for(prefix, "common") / name)


def add_conda(prefix: pathlib.Path, package: Package, texts: pathlib.Path | None = None) -> None:
    texts = texts or package.info / "licenses"
    if texts.is_dir():
        shutil.copytree(texts, folder_for(prefix, package.name), dirs_exist_ok=True)
    elif package.licence != "blessing":  # SQLite's word for the public domain
        raise Failure(f"conda-forge's {package.name} has no licence text in {texts}.")
    note_origin(
        prefix,
        f"{package.name} {package.version}, conda-forge's build {package.build}: {package.licence}",
    )


def add_recipe(prefix: pathlib.Path, package: Package) -> None:
    """It names the exact source of a library, and holds the patches to it."""
    shutil.copytree(
        package.info / "recipe",
        folder_for(prefix, package.name) / "recipe",
        ignore=shutil.ignore_patterns("rendered_recipe.yaml", "*.bat"),
    )
