#!/usr/bin/env python3
"""Holds the includes under src/ against the table of folders in docs/architecture.md.

A folder may include only what its row names, must include all of that, and may name only rows above
its own, so that there is no cycle.
"""

import pathlib
import re
import sys

ROW = re.compile(r"^\| `(\w+)` \|[^|]*\|([^|]*)\|$", re.MULTILINE)
INCLUDE = re.compile(r'^#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
# The headers that a row must name by these words.
OUTSIDE = {"CL": "OpenCL", "CLI": "CLI11"}
# Those that the folders without I/O or without the C++ library must do without.
FORBIDDEN = {
    "analysis": ("fstream", "filesystem", "iostream", "unistd.h", "spdlog/", "base/files.hpp"),
    "advice": ("fstream", "filesystem", "iostream", "unistd.h", "spdlog/", "base/files.hpp"),
    "recorder": ("fmt/", "spdlog/", "nlohmann/", "iostream", "vector", "map", "mutex"),
}


def faults_of(root: pathlib.Path) -> list[str]:
    page = (root / "docs" / "architecture.md").read_text()
    rows = {name: set(re.findall(r"`([^`]+)`", uses)) for name, uses in ROW.findall(page)}
    folders = {it.name for it in (root / "src").iterdir() if it.is_dir()}
    faults = [f"src/{name} is a folder or a row, but not both" for name in folders ^ set(rows)]
    above = set(OUTSIDE.values())
    for folder, allowed in rows.items():
        faults += [
            f"{folder} names {it}, which is not above it"
            for it in allowed
            if it.split("/")[0] not in above
        ]
        above.add(folder)
        unused = set(allowed)
        for file in sorted((root / "src" / folder).glob("*.[ch]pp")):
            for header in INCLUDE.findall(file.read_text()):
                top = header.split("/")[0]
                names = {header, OUTSIDE.get(top, top)}
                unused -= names
                is_watched = top == ".." or top in OUTSIDE or top in folders - {folder}
                if (is_watched and not names & allowed) or header.startswith(
                    FORBIDDEN.get(folder, ())
                ):
                    faults.append(f"{file.relative_to(root)} may not include {header}")
        faults += [f"{folder} names {it}, and includes nothing of it" for it in unused]
    return sorted(faults)


if __name__ == "__main__":
    found = faults_of(
        pathlib.Path(sys.argv[1]) if sys.argv[1:] else pathlib.Path(__file__).parents[1]
    )
    sys.exit("\n".join([*found, "See the table in docs/architecture.md."]) if found else 0)
