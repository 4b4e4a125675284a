"""Makes the Debian package from a finished build, and checks it."""

import argparse
import email.utils
import gzip
import hashlib
import os
import pathlib
import shutil
import tempfile

import elf
import notices
from checks import common_faults, require_none
from staging import ROOT, Failure, files, install, run, run_main, setting

DESCRIPTION = """OpenCL overhead profiler
 clgap shows where the wall time of an OpenCL job goes: the part that its
 events add up to, and the part that they miss. It records unmodified programs,
 measures what a change would save, and has a daemon that watches running jobs.
 .
 The daemon's systemd unit is installed, but not enabled."""


def maintainer() -> str:
    """The field is required. Whoever distributes the package names themselves as usual."""
    name = os.environ.get("DEBFULLNAME", "clgap project")
    return f"{name} <{os.environ.get('DEBEMAIL', 'nobody@clgap.invalid')}>"


def write(path: pathlib.Path, content: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    data = content.encode()
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)


def follow_debian_layout(usr: pathlib.Path) -> None:
    (usr / "share/zsh/site-functions").rename(usr / "share/zsh/vendor-completions")
    page = usr / "share/man/man1/clgap.1"
    write(page.with_suffix(".1.gz"), page.read_text())
    page.unlink()

    systemd = usr / "share/clgap/deploy/systemd"
    unit = (systemd / "clgap.service").read_text().replace("/usr/local/bin/", "/usr/bin/")
    write(usr.parent / "lib/systemd/system/clgap.service", unit)
    write(usr / "lib/sysusers.d/clgap.conf", (systemd / "sysusers.conf").read_text())
    shutil.rmtree(systemd)

    module = usr / "lib/python3/dist-packages/clgap.py"
    module.parent.mkdir(parents=True)
    module.symlink_to("../../../share/clgap/python/clgap.py")


def add_documents(usr: pathlib.Path, version: str) -> None:
    docs = usr / "share/doc/clgap"
    notices.add_debian(usr, [*notices.DEBIAN_HEADERS, "libfmt-dev", "libspdlog-dev"])
    write(docs / "copyright", (docs / "THIRD-PARTY.md").read_text().split("\n## Only in")[0])
    write(
        docs / "changelog.gz",
        f"clgap ({version}) unstable; urgency=medium\n\n  * Built by scripts/package.\n\n"
        f" -- {maintainer()}  {email.utils.formatdate(localtime=True)}\n",
    )


def dependencies(root: pathlib.Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        write(pathlib.Path(scratch, "debian/control"), "Source: clgap\n")
        found = run("dpkg-shlibdeps", "-O", *elf.binaries(root), cwd=pathlib.Path(scratch))
    return found.strip().removeprefix("shlibs:Depends=")


def add_control(root: pathlib.Path, version: str, architecture: str) -> None:
    contents = {path.relative_to(root): path.read_bytes() for path in files(root)}
    fields = {
        "Package": "clgap",
        "Version": version,
        "Architecture": architecture,
        "Maintainer": maintainer(),
        "Installed-Size": sum(-(-len(data) // 1024) for data in contents.values()),
        "Depends": dependencies(root),
        "Suggests": "opencl-icd, python3",
        "Section": "devel",
        "Priority": "optional",
        "Description": DESCRIPTION,
    }
    write(root / "DEBIAN/control", "".join(f"{key}: {value}\n" for key, value in fields.items()))
    sums = (f"{hashlib.md5(data).hexdigest()}  {name}\n" for name, data in contents.items())
    write(root / "DEBIAN/md5sums", "".join(sums))


def check(package: pathlib.Path, build: pathlib.Path) -> None:
    unpacked = package.with_name("unpacked")
    run("dpkg-deb", "--extract", package, unpacked)
    require_none(common_faults(unpacked / "usr", [ROOT, build, package.parent]))
    clgap = unpacked / "usr/bin/clgap"
    run(clgap, "sweep", "blur-21", "--sizes", "64", "--only", "host-parallel")
    run(clgap, "record", "--", "true", cwd=package.parent)


def main() -> pathlib.Path:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lintian", action="store_true", help="also fail on its warnings")
    for name in ("build", "output"):
        parser.add_argument(name, type=pathlib.Path)
    given = parser.parse_args()
    build, output = given.build.absolute(), given.output.absolute()
    if setting(build, "CLGAP_SANITIZE") or setting(build, "CMAKE_BUILD_TYPE") != "Release":
        raise Failure(f"{build} is not a release build without sanitizers.")

    with tempfile.TemporaryDirectory() as scratch:
        root = pathlib.Path(scratch, "root")
        version = install(build, root / "usr")
        architecture = run("dpkg", "--print-architecture").strip()
        for binary in elf.binaries(root):
            run("strip", "--remove-section=.comment", binary)
        follow_debian_layout(root / "usr")
        add_documents(root / "usr", version)
        add_control(root, version, architecture)
        package = pathlib.Path(scratch, f"clgap_{version}_{architecture}.deb")
        run("dpkg-deb", "--root-owner-group", "--build", root, package)
        check(package, build)
        if given.lintian:
            # The project has no copyright notice, and packaging cannot make one up.
            known = ["--suppress-tags", "copyright-without-copyright-notice"]
            run("lintian", "--fail-on", "error,warning", *known, package)
        output.mkdir(parents=True, exist_ok=True)
        return pathlib.Path(shutil.move(package, output / package.name))


if __name__ == "__main__":
    run_main(main)
