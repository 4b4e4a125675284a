"""The check that holds the source against the architecture page."""

import shutil

from harness import ROOT, Case

CHECK = ["/usr/bin/python3", "-B", ROOT / "scripts" / "includes.py", "."]


class Includes(Case):
    def test_a_forbidden_include_or_a_new_folder_fails(self):
        for folder in ("src", "docs"):
            shutil.copytree(ROOT / folder, self.folder / folder)
        self.execute(CHECK, {})
        headers = ['"daemon/daemon.hpp"', '"trace/block_file.hpp"', "<CL/cl.h>", "<fstream>"]
        self.write("src/analysis/new.cpp", "".join(f"#include {it}\n" for it in headers))
        (self.folder / "src" / "extra").mkdir()
        faults = self.execute(CHECK, {}, status=1).stderr
        self.assertEqual(faults.count("src/analysis/new.cpp may not include"), 4)
        self.assertIn("src/extra", faults)
