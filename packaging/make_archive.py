"""Makes the relocatable archive from a build with archive/toolchain.cmake, and checks it."""

import argparse
import pathlib
import shutil
import tempfile

import bundle
import conda
import notices
from check_archive import check_archive
from staging import install, run, run_main

COMPILED_IN = ("fmt", "spdlog", "zstd-static")


def add_notices(prefix: pathlib.Path, tools: pathlib.Path, bundled: list[pathlib.Path]) -> None:
    packages = conda.packages(tools)
    notices.add_debian(prefix, notices.DEBIAN_HEADERS)
    notices.add_common_texts(prefix)
    notices.add_conda(prefix, packages["gcc_impl_linux-64"], tools / "share/licenses/gcc")
    for package in packages.values():
        is_bundled = not package.files.isdisjoint(bundled)
        if is_bundled or package.name in COMPILED_IN:
            notices.add_conda(prefix, package)
        if is_bundled and "GPL" in package.licence:
            notices.add_recipe(prefix, package)


def main() -> pathlib.Path:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("build", "tools", "output"):
        parser.add_argument(name, type=pathlib.Path)
    given = parser.parse_args()
    build, tools, output = (it.absolute() for it in (given.build, given.tools, given.output))

    with tempfile.TemporaryDirectory() as scratch:
        prefix = pathlib.Path(scratch, "prefix")
        name = f"clgap-{install(build, prefix)}-linux-x86_64"
        add_notices(prefix, tools, bundle.add_libraries(prefix, tools))
        prefix.rename(prefix.with_name(name))
        archive = pathlib.Path(scratch, f"{name}.tar.gz")
        anonymous = ["--owner=0", "--group=0", "--numeric-owner", "--mode=u+w,go-w,a+rX"]
        run("tar", "-czf", archive, "--sort=name", *anonymous, "-C", scratch, name)
        check_archive(archive, tools, [build, pathlib.Path(scratch)])
        output.mkdir(parents=True, exist_ok=True)
        return pathlib.Path(shutil.move(archive, output / archive.name))


if __name__ == "__main__":
    run_main(main)
