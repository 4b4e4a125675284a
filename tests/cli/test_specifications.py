"""What the specifications of OpenCL, its loaders and Prometheus allow, and few programs do."""

import os

from harness import POCL
from recording import PROGRAMS, SCENARIOS
from watching import WatchingCase, until

NEWER_LOADER = "int clGetKernelSuggestedLocalWorkSize(void* queue) { return queue ? 0 : 31; }"
CALLER = """int clGetKernelSuggestedLocalWorkSize(void*);
int main() { return clGetKernelSuggestedLocalWorkSize(0); }"""
PARENT = """import ctypes, os
ctypes.CDLL("libOpenCL.so.1").clFinish(None)
os.system("printenv OPENCL_LAYERS")"""


class Specifications(WatchingCase):
    def test_commands_behind_user_events_are_held_and_not_dispatching(self):
        for scenario in ("barrier", "two-gates"):
            _, run = self.only_run(SCENARIOS, scenario, options=["--timing", "all"])
            self.assertGreaterEqual(run["ledger"]["host_ns"], 500_000_000, scenario)

    def test_a_held_event_does_not_keep_a_context_from_its_destructor_callback(self):
        self.assertEqual(self.only_run(SCENARIOS, "context-end")[0], "gone\n")

    def test_a_program_linked_for_opencl_3_1_starts_and_reaches_its_loader(self):
        versions = self.write("versions", "OPENCL_3.1 { global: *; };")
        source = self.write("loader.c", NEWER_LOADER + "int clGetPlatformIDs() { return 0; }")
        linking = f"-Wl,-soname,libOpenCL.so.1,--version-script,{versions.name}"
        self.execute(["cc", "-shared", "-fPIC", linking, source, "-o", "libOpenCL.so.1"], POCL)
        self.execute(["cc", self.write("job.c", CALLER), "libOpenCL.so.1", "-o", "job"], POCL)
        self.record("sh", "-c", 'LD_LIBRARY_PATH="$LD_LIBRARY_PATH:$PWD" exec ./job', status=31)

    def test_a_child_keeps_the_users_own_layer(self):
        layer = str(PROGRAMS / "libcounting_layer.so")
        output, _ = self.record(
            "/usr/bin/python3", "-c", PARENT, driver={**POCL, "OPENCL_LAYERS": layer}
        )
        self.assertIn(f"libclgap_recorder.so:{layer}\n", output)

    def test_no_name_makes_the_metrics_invalid_utf_8(self):
        self.start_daemon()
        name = os.fsdecode(b"a\xed\xb2\x80\xe0\x80\x80\xf4\x90\x80\x80b")
        self.run_job("env", f"CLGAP_NAME={name}", SCENARIOS, "polling")
        page = until(lambda: "clgap_jobs{" in (text := self.get("/metrics")) and text)
        self.assertIn(r"a\\xed\\xb2\\x80\\xe0", page.lower())
        self.execute(["promtool", "check", "metrics"], POCL, input=page)
