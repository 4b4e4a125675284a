"""The packages of a conda environment."""

import dataclasses
import json
import pathlib

from staging import Failure


@dataclasses.dataclass(frozen=True)
class Package:
    name: str
    version: str
    build: str
    licence: str
    files: frozenset[pathlib.Path]
    # Its licence texts and its recipe are there.
    info: pathlib.Path


def packages(tools: pathlib.Path) -> dict[str, Package]:
    found = {}
    for file in sorted((tools / "conda-meta").glob("*.json")):
        record = json.loads(file.read_text())
        info = pathlib.Path(record["extracted_package_dir"]) / "info"
        if not info.is_dir():
            raise Failure(f"{info} is gone. Remove {tools} and start again.")
        found[record["name"]] = Package(
            name=record["name"],
            version=record["version"],
            build=record["build"],
            licence=record.get("license", "not stated"),
            files=frozenset(tools / name for name in record["files"]),
            info=info,
        )
    return found
