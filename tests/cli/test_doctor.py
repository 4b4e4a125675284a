"""`clgap doctor` on sound machines and on broken ones."""

import resource
import shutil

from harness import CLGAP, NO_DRIVER, POCL, RUSTICL, Case


class Doctor(Case):
    def checks(self, *arguments, **settings):
        return {it["id"]: it for it in self.report("doctor", *arguments, **settings)["checks"]}

    def test_a_sound_machine_passes_by_each_way_in(self):
        checks = self.checks()
        for name in (
            "recorder",
            "loader",
            "drivers",
            "spool",
            "inject-layer",
            "inject-loader",
            "inject-both",
        ):
            self.assertEqual(checks[name]["status"], "ok", checks[name])
        self.assertIn("All 60 commands and 20 phases", checks["inject-both"]["text"])
        self.assertIn("Recording works here", self.clgap("doctor").stdout)

    def test_constant_stamps_are_a_warning(self):
        clock = self.checks(driver=RUSTICL)["device-clock"]
        self.assertEqual(clock["status"], "warning")
        self.assertIn("untrusted", clock["text"])

    def test_no_driver_names_the_variable_and_skips_the_rest(self):
        checks = self.checks(driver=NO_DRIVER, status=3)
        self.assertIn("OCL_ICD_VENDORS", checks["drivers"]["text"])
        self.assertIn("pocl-opencl-icd", checks["drivers"]["advice"])
        self.assertEqual(checks["inject-both"]["status"], "skipped")

    def test_a_driver_that_does_not_load_is_named(self):
        shutil.copy("/etc/OpenCL/vendors/pocl.icd", self.folder)
        self.write("gone.icd", "libgone.so\n")
        check = self.checks(driver={"OCL_ICD_VENDORS": str(self.folder)})["driver-file"]
        self.assertRegex(check["text"], "gone.icd.*libgone.so: cannot open")

    def test_a_spool_that_cannot_be_used_fails(self):
        checks = self.checks(
            "--state", "absent", driver={**POCL, "CLGAP_TMPDIR": "/nonexistent"}, status=1
        )
        self.assertEqual(
            (checks["spool"]["status"], checks["daemon-spool"]["status"]), ("failed",) * 2
        )
        self.assertIn("CLGAP_TMPDIR", checks["spool"]["advice"])

        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

        self.assertIn(
            "ulimit -f",
            self.clgap("doctor", driver=NO_DRIVER, status=3, preexec_fn=limit_files).stdout,
        )

    def test_a_missing_recorder_and_an_unknown_device_fail(self):
        (self.folder / "bin").mkdir()
        done = self.execute([shutil.copy(CLGAP, self.folder / "bin"), "doctor"], POCL, status=1)
        self.assertRegex(done.stdout, "failed +recorder")
        self.assertIn(
            "from this list: ", self.checks("--device", "abacus", status=3)["device"]["text"]
        )
