"""`clgap compare` on recordings and reports."""

import json

from harness import ROOT, batch_job, fake
from recording import PLANTED, RecordingCase, on_fake

JOB = [PLANTED, "spin1=5000"]


class Compare(RecordingCase):
    def recorded(self, name, *arguments, options=(), **script):
        self.trace = name
        self.record(*on_fake(jitter=10, **script), *JOB, *arguments, options=options)
        return name

    def test_host_work_is_slower_and_the_first_cause(self):
        before, after = self.recorded("a"), self.recorded("b", "host_us=2000", seed=2)
        report = self.report("compare", before, after)
        self.assertEqual((report["verdict"], report["basis"]), ("slower", "iterations"))
        self.assertEqual(report["causes"][0]["class"], "host")
        self.assert_close(report["causes"][0]["change_ns"], 2e6, 0.001)
        self.assertEqual(report["commands"][0]["name"], "clEnqueueWriteBuffer")
        self.assertEqual(report["warnings"], [])
        self.assertEqual(self.report("compare", after, before)["causes"][0]["class"], "host")
        self.clgap("compare", before, after, "--fail-on", "slower", status=1)
        self.clgap("compare", after, before, "--fail-on", "slower")
        self.clgap("compare", before, after, "--fail-on", "slower", "--threshold", "100%", status=1)

    def test_runs_of_other_lengths_compare_per_iteration(self):
        before, after = self.recorded("a"), self.recorded("b", "iterations=900", seed=2)
        self.assertEqual(self.report("compare", before, after)["verdict"], "same")

    def test_a_stall_does_not_make_the_shorter_run_slower(self):
        before = self.recorded("a", "stall_at=50", "iterations=1000")
        report = self.report("compare", before, self.recorded("b", "stall_at=50", seed=2))
        self.assertEqual(report["verdict"], "same")
        self.assertIn("900 ms in run 2", report["warnings"][0])

    def test_a_slower_kernel_is_named(self):
        report = self.report("compare", self.recorded("a"), self.recorded("b", "spin2=12000"))
        self.assertEqual(
            (report["causes"][0]["class"], report["commands"][0]["name"]), ("kernel", "kernel2")
        )

    def test_several_runs_a_side_and_saved_reports(self):
        files = [self.recorded(f"run{seed}", seed=seed) for seed in range(1, 6)]
        self.clgap("report", files[0], "--json", "saved.json")
        command = ["compare", "saved.json", *files[1:3], "--after", *files[3:]]
        text = self.clgap(*command, "--json", "result.json").stdout
        report = self.checked((self.folder / "result.json").read_text())
        self.assertEqual((report["verdict"], report["basis"]), ("same", "runs"))
        self.assertIn("3 before and 2 after", text)
        self.assertEqual(self.clgap("report", "result.json").stdout, text)

    def test_it_warns_of_another_device_or_timing(self):
        before = self.recorded("a")
        after = self.recorded("b", options=["--timing", "all"])
        self.assertIn("timing mode", self.report("compare", before, after)["warnings"][0])
        report = self.report("report", before)
        report["runs"][0]["devices"][0].update(name="Other", driver="9")
        self.write("other.json", report)
        warnings = " ".join(self.report("compare", before, "other.json")["warnings"])
        self.assertRegex(warnings, 'device: .*"Other".*driver: .*"9"')

    def test_cycles_and_reports_of_the_first_release(self):
        fixtures = ROOT / "tests" / "fixtures"
        cycle = self.cycle(
            batch_job(), "--variants", "blocking", "--iterations", "40", driver=fake()
        )
        self.write("cycle.json", json.dumps(cycle))
        report = self.report("compare", fixtures / "cycle-v1.json", "cycle.json")
        self.assertEqual((report["per_iteration"], report["causes"][0]["class"]), (True, "kernel"))
        old = [fixtures / "planted-v1.json", fixtures / "planted-v1.clgap"]
        self.assertEqual(self.report("compare", *old)["change_ns"], 0)
        self.clgap("compare", *old, "--fail-on", "undecided", status=1)

    def test_bad_input_is_refused(self):
        trace = self.recorded("a")
        self.clgap("devices", "--json", "devices.json")
        self.assert_refused("compare", trace, naming=["two files"])
        self.assert_refused("compare", trace, trace, trace, naming=["--after"])
        self.assert_refused("compare", trace, "./a", "--after", trace, naming=["twice"])
        self.assert_refused("compare", trace, "missing", naming=["missing"])
        self.assert_refused("compare", trace, "devices.json", naming=["devices.json"])
        self.assert_refused("compare", trace, trace, "--fail-on", "slow", naming=["slower"])
