"""Host samples: the user's own line for the time in which the device waits."""

import json

from harness import BUILD, CLGAP, POCL
from recording import EMPTY, JOBS, PLANTED, PROGRAMS, PYTHON, RecordingCase, line_of
from watching import WatchingCase

JOB = JOBS / "host_causes.py"
UNDISTURBED = PROGRAMS / "undisturbed"
NATIVE = [PLANTED, *EMPTY, "host_us=4000", "iterations=300"]
# Real samples, on a machine that may be busy: this only tells right from wrong.
LOOSELY = 0.5


def by_function(run):
    return {line["function"]: line for line in run["host_work"]}


class HostSamples(RecordingCase):
    def without_perf(self, *program):
        words = [CLGAP, "record", "-o", self.trace, "--force", "--no-calibration", "--", *program]
        output = self.execute([UNDISTURBED, "--no-perf", *words], POCL).stdout
        return output, self.report("report", self.trace)["runs"][0]

    def test_each_python_line_gets_its_time_and_its_state(self):
        for python in (PYTHON, *BUILD.glob("conda/bin/python")):
            output, run = self.without_perf(python, JOB, "lines")
            lines = by_function(run)
            for function, spent_ns in json.loads(output).items():
                self.assert_close(lines[function]["time_ns"], spent_ns, LOOSELY)
            self.assertEqual(lines["unpack"]["site"], line_of(JOB.name, "gzip.decompress"))
            self.assertEqual(lines["unpack"]["inside"], "gzip.decompress")
            self.assertEqual(lines["rest"]["state"], "asleep")
            self.assertGreater(lines["count"]["cpu_ns"], 0)
            all_ns = sum(line["time_ns"] for line in run["host_work"])
            self.assert_close(all_ns, run["ledger"]["host_ns"], 1e-5)

    def test_a_wait_for_pythons_lock_is_charged_to_its_holder(self):
        _, run = self.only_run(PYTHON, JOB, "lock")
        self.assertEqual(by_function(run)["hog"]["state"], "python-lock")

    def test_a_wait_for_a_queue_keeps_its_line_and_shows_the_thread_that_fills_it(self):
        _, run = self.only_run(PYTHON, JOB, "queue")
        (line,) = [it for it in run["host_work"] if it["site"] == line_of(JOB.name, "inputs.get")]
        self.assertEqual((line["state"], line["inside"]), ("lock", "queue.get"))
        stacks = self.clgap("report", self.trace, "--folded", "-").stdout
        self.assertRegex(stacks, r"only other busy thread.*" + line_of(JOB.name, "sleep(0.02)"))

    def test_native_code_is_named_with_and_without_perf(self):
        for run in (self.without_perf(*NATIVE)[1], self.only_run(*NATIVE)[1]):
            self.assertEqual(run["host_work"][0]["function"], "prepare_input")

    def test_a_sleep_is_followed_through_frame_pointers(self):
        self.record(PROGRAMS / "cases", "wait-then-work")
        stacks = self.clgap("report", self.trace, "--folded", "-").stdout.splitlines()
        longest = max(stacks, key=lambda it: int(it.split()[-1]))
        self.assertRegex(longest, r";main \(cases\.cpp:\d+\);wait_then_work \(.*nanosleep")

    def test_a_system_call_is_not_charged_to_the_opencl_call_after_it(self):
        _, run = self.only_run(PROGRAMS / "cases", "cold-readback", options=["--inject", "loader"])
        line = run["host_work"][0]
        if line["inside"] != "an earlier system call":
            self.assertEqual(line["site"], line_of("../programs/cases.cpp", "munmap(fresh"))
        frames = [it["function"] for it in run["host_profile"]["frames"]]
        self.assertEqual([it for it in frames if "clgap" in it], [])

    def test_doctor_says_what_is_missing_without_perf(self):
        done = self.execute([UNDISTURBED, "--no-perf", CLGAP, "doctor", "--json", "-"], POCL)
        (check,) = [it for it in json.loads(done.stdout)["checks"] if it["id"] == "host-samples"]
        self.assertIn("perf_event_paranoid", check["advice"])

    def test_compare_follows_a_line_that_has_moved(self):
        self.record(PYTHON, JOB, "lines")
        (self.folder / self.trace).rename(self.folder / "before")
        moved = self.write(JOB.name, "\n" + JOB.read_text().replace("sleep(0.02)", "sleep(0.06)"))
        self.record(PYTHON, moved, "lines")
        done = self.clgap("compare", "before", self.trace, "--json", "-")
        (line,) = [it for it in self.checked(done.stdout)["lines"] if it["function"] == "rest"]
        self.assertEqual(line["before_site"], line_of(JOB.name, "sleep(0.02)"))
        self.assertNotEqual(line["after_site"], line["before_site"])
        self.assert_close(line["after_ns"] - line["before_ns"], 1.6e9, LOOSELY)

    def test_exports_hold_the_host_class_and_own_code_can_be_installed(self):
        _, run = self.only_run(PYTHON, JOB, "lines")
        self.clgap("report", self.trace, "--folded", "stacks", "--speedscope", "scope.json")
        lines = (self.folder / "stacks").read_text().splitlines()
        host_ns = run["ledger"]["host_ns"]
        self.assert_close(sum(1000 * int(it.split()[-1]) for it in lines), host_ns, 1e-3)
        (profile,) = json.loads((self.folder / "scope.json").read_text())["profiles"]
        self.assert_close(sum(profile["weights"]), host_ns, 1e-5)
        (run,) = self.report("report", self.trace, "--own", "/usr/lib")["runs"]
        self.assertTrue(by_function(run)["decompress"]["site"].startswith("gzip.py:"))

    def test_they_survive_the_cap_and_can_be_turned_off(self):
        _, run = self.only_run(PYTHON, JOB, "lines", options=["--max-detail", "1"])
        self.assert_close(by_function(run)["rest"]["time_ns"], 0.8e9, LOOSELY)
        _, run = self.only_run(PYTHON, JOB, "lines", options=["--no-host-samples"])
        self.assertEqual((run["host_work"], run["host_profile"]), ([], None))
        self.assert_refused("report", self.trace, "--folded", "stacks", naming=["no host samples"])

    def test_the_job_sees_no_signal_and_no_interruption(self):
        self.record(UNDISTURBED, 1)
        _, run = self.without_perf(UNDISTURBED, 3)
        self.assertIn(
            "compute_for", " ".join(it["function"] for it in run["host_profile"]["frames"])
        )


class UnderADaemon(WatchingCase):
    def test_a_jobs_top_line_is_in_its_status_unless_it_refuses_samples(self):
        self.start_daemon()
        self.run_job(PYTHON, JOB, "lines", driver=POCL, options=["--no-host-samples"])
        self.run_job(PYTHON, JOB, "lines", driver=POCL)
        self.wait_for(2, "ended")
        sampled, refused = self.jobs("ended")
        self.assertIsNone(refused["host_line"])
        self.assertIn(sampled["host_line"]["function"], ("rest", "unpack", "count"))
