"""Projections and predictions, held against the really changed job on the fake driver."""

import json

from harness import POCL, fake, validator
from recording import CAUSES, JOBS, PLANTED, PYTHON, RecordingCase, findings, on_fake

DRIVER = {"staging": 100_000, "transfer": 50_001}
JOB = [PLANTED, "spin1=5000", "spin2=300", "iterations=400"]


def options(report):
    return {option["id"]: option for option in report["options"]}


class WhatIf(RecordingCase):
    def loop_ns(self, *job, **script):
        return json.loads(self.execute([*on_fake(**script), *job], {}).stdout)["loop_ns"]

    def whatif(self, *arguments, **script):
        return self.report(
            "whatif", self.trace, "--seconds", "2", *arguments, driver=fake(**script)
        )

    def test_predictions_match_the_changed_job(self):
        for extra in ([], ["host_us=300"]):
            self.record(*on_fake(**DRIVER), *JOB, *extra)
            report = self.whatif(**DRIVER)
            self.assertEqual(report["warnings"], [])
            self.assertLess(abs(report["twin"]["error_ratio"]), 0.005)
            for option, change in (
                ("batched", ["wait_every=20"]),
                ("pinned", ["pinned=1"]),
                ("batched+pinned", ["wait_every=20", "pinned=1"]),
            ):
                actual_ns = self.loop_ns(*JOB, *extra, *change, **DRIVER)
                self.assert_close(options(report)[option]["predicted_ns"], actual_ns, 0.01)
                self.assertEqual(options(report)[option]["verdict"], "helps")
            self.assertEqual(len(report["options"]), 6)

    def test_overlap_saves_the_host_work(self):
        self.record(*on_fake(), CAUSES, "host-work")
        overlap = options(self.whatif())["overlap-host"]
        repaired = self.only_run(*on_fake(), CAUSES, "host-work", "repaired")[1]
        self.assert_close(overlap["predicted_ns"], repaired["loop"]["total_ns"], 0.01)
        self.assertIn("2.00 ms of host work", overlap["requires"])
        self.assertEqual(options(self.whatif())["overlap-host"]["verdict"], "no-gain")

    def test_a_program_that_profiles_can_stop(self):
        self.record(*on_fake(profile=20_000), *JOB, "events=2")
        option = options(self.whatif(profile=20_000))["no-profiling"]
        self.assert_close(
            option["predicted_ns"], self.loop_ns(*JOB, "events=1", profile=20_000), 0.01
        )

    def test_what_is_done_already_is_not_offered(self):
        self.record(*on_fake(**DRIVER), *JOB, "wait_every=40", "pinned=1")
        report = self.whatif(**DRIVER)
        self.assertEqual(report["twin"]["variant"], "batched:40+pinned")
        self.assertLess(abs(report["twin"]["error_ratio"]), 0.005)
        measured = [option["id"] for option in report["options"] if option["measured"]]
        self.assertEqual(measured, ["pipelined"])

    def test_a_twin_that_is_off_or_elsewhere_says_so_first(self):
        self.record(*on_fake(staging=400_000), *JOB)
        self.assertFalse(self.whatif()["twin"]["faithful"])
        text = self.clgap("whatif", self.trace, "--seconds", "1", driver=fake()).stdout
        self.assertRegex(text, r"^The twin is \d+\.\d% faster")
        text = self.clgap("whatif", self.trace, "--seconds", "0.2", driver=POCL).stdout
        self.assertRegex(text, r"^This is not the recorded device")

    def test_cycle_runs_the_emitted_twin_as_it_was_recorded(self):
        _, run = self.only_run(*on_fake(**DRIVER), *JOB, "host_us=300", "events=1")
        self.whatif("--emit", "twin.json", **DRIVER)
        validator("cycle").validate(json.loads((self.folder / "twin.json").read_text()))
        cycle = self.report("cycle", "twin.json", "--iterations", "40", driver=fake(**DRIVER))
        self.assertTrue(cycle["verified"])
        self.assert_close(cycle["runs"][0]["projected_ns"], run["loop"]["total_ns"], 0.01)

    def test_a_short_recording_projects_to_the_long_job(self):
        job = [*JOB, "host_us=100", "stall_at=100"]
        _, long = self.only_run(*on_fake(), *job, "iterations=8000")
        self.record(*on_fake(), *job)
        (run,) = self.report("report", self.trace, "--iterations", "8k")["runs"]
        self.assert_close(run["projected_ns"], long["wall_ns"], 0.001)
        for name in ("stall", "host-work"):
            self.assert_close(
                findings(run)[name]["projected_ns"], findings(long)[name]["cost_ns"], 0.01
            )
        self.assert_close(
            self.whatif("--iterations", "8k")["loop_ns"], long["loop"]["total_ns"], 0.001
        )
        self.assert_refused("report", self.trace, "--iterations", "0", naming=["--iterations"])

    def test_without_a_loop_or_device_times_it_says_so(self):
        self.record(*on_fake(), *JOB, "iterations=2")
        self.assertIn("No loop was found", self.clgap("report", self.trace).stdout)
        self.assertIn(
            "No loop", self.report("report", self.trace, "--iterations", "9")["warnings"][0]
        )
        self.assert_refused("whatif", self.trace, naming=["no loop"])
        self.record(*on_fake(), *JOB, options=["--timing", "off"])
        self.assert_refused("whatif", self.trace, naming=["kernel1", "--timing"])
        self.assert_refused("whatif", self.trace, "--emit", self.trace, naming=["would replace"])

    def test_the_tutorials_fix_keeps_the_result_and_ends_the_findings(self):
        slow_output, slow = self.only_run(PYTHON, JOBS / "tutorial_slow.py", "1")
        fixed_output, fixed = self.only_run(PYTHON, JOBS / "tutorial_fixed.py", "1")
        self.assertEqual(fixed_output, slow_output)
        self.assertLessEqual({"host-work", "recreate-in-loop"}, set(findings(slow)))
        self.assertNotIn("recreate-in-loop", findings(fixed))
        self.assertEqual([step["waits"] for step in fixed["loop"]["commands"]], [299, 0, 0, 299])
