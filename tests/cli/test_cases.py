"""Kinds of job that users have reported in public: the first finding, its worth, and its repair."""

from harness import POCL, TRANSFER, fake
from recording import JOBS, PROGRAMS, PYTHON, RecordingCase, findings, line_of, on_fake

CASES = PROGRAMS / "cases"
IN_PYTHON = JOBS / "pyopencl_causes.py"
MS = 1_000_000
MIB = 1 << 20


class OnTheFakeDriver(RecordingCase):
    def run_case(self, *words, calibrated=False, **script):
        """How long the job's loop took, and its report."""
        if calibrated:
            driver = {**fake(**script), "CLGAP_CLOCK": "monotonic", "CLGAP_SEED": "1"}
            command = ["record", "-o", self.trace, "--force", "--no-host-samples", CASES, *words]
            output = self.clgap(*command, driver=driver).stdout
            report = self.report("report", self.trace)
        else:
            output, report = self.record(*on_fake(**script), CASES, *words)
        explained = sum(finding["idle_ns"] for finding in report["findings"])
        self.assertEqual(explained + report["whole"]["unexplained_ns"], report["whole"]["idle_ns"])
        return int(output), report

    def first(self, case, cause, saves=True, **settings):
        """The first finding. Its repair must not have it, and must save about what it says."""
        after_ns, repaired = self.run_case(case, "repaired", **settings)
        self.assertNotIn(cause, findings(repaired))
        before_ns, self.last = self.run_case(case, **settings)
        # The job's start and exit take real time, also on the virtual clock.
        finding = next(
            it
            for it in self.last["findings"]
            if it["id"] != "start-up" and "after the last command" not in it["title"]
        )
        self.assertEqual(finding["id"], cause)
        self.assertRegex(finding["site"], r"^cases\.cpp:\d+$")
        if saves:
            self.assert_close((before_ns - after_ns) / finding["cost_ns"], 0.85, 0.35 / 0.85)
        screen = self.clgap("report", self.trace).stdout
        self.assertLess(len(screen.splitlines()), 40)
        self.assertIn(" ".join(finding["advice"].split()[:6]), " ".join(screen.split()))
        return finding

    def test_builds_at_the_start_outweigh_a_busy_device(self):
        _, report = self.run_case("builds-at-start", build=1e9)
        self.assertEqual(report["findings"][0]["id"], "compile")
        self.assert_close(report["findings"][0]["cost_ns"], 12e9, 0.01)
        self.assertNotIn("device-bound", findings(report))

    def test_compiling_at_launch_is_not_blamed_on_waits(self):
        _, report = self.run_case("compile-at-launch", late_compile=30 * MS)
        self.assertEqual(report["findings"][0]["id"], "compile")
        self.assert_close(report["findings"][0]["cost_ns"], 40 * 30 * MS, 0.03)
        self.assertNotIn("blocking-waits", findings(report))
        _, report = self.run_case("compile-at-launch", "repaired", late_compile=30 * MS)
        self.assertNotIn("compile", findings(report["runs"][0]))

    def test_a_change_of_device_is_a_late_start_and_its_waits_stay(self):
        finding = self.first("migration", "late-start", devices=2, migrate=3 * MS)
        self.assertIn("change of device", finding["title"])
        self.assert_close(finding["cost_ns"], 299 * 3 * MS, 0.03)
        self.assertFalse([it for it in self.last["findings"] if "Drop" in it["advice"]])

    def test_a_missing_flush_before_and_after_the_read(self):
        for case in ("read-then-work", "work-then-read"):
            self.assert_close(self.first(case, "missing-flush", lazy=1)["cost_ns"], 400 * MS, 0.03)
            self.assertNotIn("missing-flush", findings(self.run_case(case)[1]))

    def test_many_small_copies(self):
        self.assertIn("60,000 small", self.first("row-copies", "small-transfers")["title"])
        self.first("element-reads", "small-transfers")
        self.assert_close(
            self.first("mesh-in-pieces", "small-transfers")["cost_ns"], 20_000 * TRANSFER, 0.03
        )

    def test_the_same_upload(self):
        for case in ("same-upload", "same-weights", "constant-at-create"):
            self.first(case, "repeated-upload", byte_ps=200)
        _, report = self.run_case("nearly-the-same-upload", byte_ps=200)
        self.assertNotIn("repeated-upload", findings(report))

    def test_bytes_that_go_up_as_a_buffer_is_made(self):
        settings = {"saves": False, "calibrated": True, "byte_ps": 500}
        self.assertIn("199 MiB", self.first("copy-at-create", "slow-calls", **settings)["text"])
        (made,) = [it for it in self.last["runs"][0]["calls"] if it["name"] == "clCreateBuffer"]
        self.assertEqual(made["bytes"], 200 * MIB)

    def test_a_new_buffer_costs_its_first_use(self):
        finding = self.first("buffer-each-pass", "recreate-in-loop", first_use=MS)
        self.assert_close(finding["cost_ns"], 99 * MS, 0.06)

    def test_work_groups_of_one(self):
        for case in ("groups-of-one", "prime-sides", "prime-size"):
            finding = self.first(case, "work-size", group=2)
        self.assertIn("multiple of 256", finding["advice"])
        (row,) = [it for it in self.last["runs"][0]["commands"] if it["name"] == "scale"]
        self.assertEqual((row["global_size"], row["local_size"]), ([1_000_003], None))
        self.assertEqual((row["preferred_multiple"], row["private_bytes"]), (32, 48))
        self.assertNotIn("device-bound", findings(self.last))

    def test_one_group_on_a_large_device_has_no_known_cost(self):
        for repaired, expected in (([], [0]), (["repaired"], [])):
            _, report = self.run_case("one-group", *repaired, compute_units=100)
            costs = [it["cost_ns"] for it in report["findings"] if it["id"] == "work-size"]
            self.assertEqual(costs, expected)

    def test_user_events(self):
        for nvidia in (0, 1):
            finding = self.first("user-events", "user-events", nvidia=nvidia)
            self.assert_close(finding["cost_ns"], 99 * 5 * MS, 0.02)

    def test_a_projection_puts_first_what_grows(self):
        self.run_case("user-events", build=5e9)
        self.assertIn("1. compile", self.clgap("report", self.trace).stdout)
        projected = self.clgap("report", self.trace, "--iterations", 100_000).stdout
        self.assertIn("1. user-events", projected)

    def test_a_queue_for_each_read(self):
        for case in ("context-per-call", "queue-per-read"):
            finding = self.first(case, "slow-calls", make_queue=MS)
        self.assert_close(finding["cost_ns"], 499 * MS, 0.01)
        self.assertIn("501 queues", self.clgap("report", self.trace, "--details").stdout)

    def test_devices_that_take_turns_are_not_one_busy_device(self):
        finding = self.first("devices-take-turns", "devices-take-turns", devices=2)
        self.assert_close(finding["cost_ns"], 300 * MS, 0.2)
        self.assertIn(
            "Its 2 devices worked", " ".join(self.clgap("report", self.trace).stdout.split())
        )

    def test_narrow_rows_are_far_under_the_bandwidth(self):
        finding = self.first("narrow-rows", "slow-transfers", calibrated=True, byte_ps=100, row=50)
        self.assertIn("whole rows", finding["advice"])
        (run,) = self.last["runs"]
        self.assert_close(run["recording"]["bytes_per_second"]["pageable"]["write"], 1e10, 0.04)
        (row,) = [it for it in run["commands"] if it["name"].endswith("Rect")]
        self.assert_close(row["bytes_per_second"], 1e9 * MIB / row["p50_ns"], 0.02)

    def test_large_pageable_copies_are_pinned_in_place_on_nvidia(self):
        script = {"calibrated": True, "nvidia": 1, "byte_ps": 20, "pageable_ps": 200}
        finding = self.first("large-pageable", "pageable-transfers", **script)
        self.assertIn("CL_MEM_USE_HOST_PTR", finding["advice"])

    def test_a_new_array_for_each_copy_is_reused_before_it_is_pinned(self):
        script = {"nvidia": 1, "byte_ps": 20, "pageable_ps": 200, "new_page_ps": 2000}
        finding = self.first("cold-readback", "slow-transfers", calibrated=True, **script)
        self.assertIn("same host memory", finding["advice"])

    def test_waits_that_must_stay_get_other_advice(self):
        for case, words in (
            ("scalar-each-pass", "Keep that value"),
            ("two-queues-in-order", "must stay"),
        ):
            _, report = self.run_case(case)
            self.assertIn(words, findings(report)["blocking-waits"]["advice"])
            self.assertNotIn("Drop", findings(report)["blocking-waits"]["advice"])
            self.assertNotIn("blocking-waits", findings(self.run_case(case, "repaired")[1]))


class OnPocl(RecordingCase):
    """The machine may be busy, so these ask only for the finding and its words."""

    def pair(self, cause, *job):
        self.assertNotIn(cause, findings(self.record(*job, "repaired")[1]))
        return findings(self.record(*job)[1])[cause]

    def test_a_wait_for_pythons_lock_is_no_host_work(self):
        finding = findings(self.record(PYTHON, IN_PYTHON, "interpreter_lock")[1])["host-blocked"]
        self.assertIn("Python's lock", finding["title"])
        self.assertIn("setswitchinterval", finding["advice"])
        repaired = findings(self.record(PYTHON, IN_PYTHON, "interpreter_lock", "repaired")[1])
        self.assertNotIn("Python's lock", repaired.get("host-blocked", {}).get("title", ""))

    def test_a_process_that_is_stopped(self):
        stopped = self.record(PYTHON, IN_PYTHON, "quota")[1]
        self.assertIn("stopped", findings(stopped)["throttled"]["title"])
        self.assertNotIn("device-bound", findings(stopped))
        repaired = findings(self.record(PYTHON, IN_PYTHON, "quota", "repaired")[1])
        self.assertNotIn("stopped", repaired.get("throttled", {}).get("title", ""))

    def test_a_dropped_event_costs_the_overlap_that_it_prevents(self):
        finding = findings(self.record(PYTHON, IN_PYTHON, "lost_overlap")[1])["blocking-waits"]
        self.assertEqual(finding["site"], line_of(IN_PYTHON.name, "# loses"))
        self.assertGreater(finding["cost_ns"], 100 * MS)

    def test_a_kernel_for_each_call(self):
        self.assertIn(
            "1,999 kernels", self.pair("recreate-in-loop", CASES, "kernel-each-pass")["text"]
        )

    def test_new_memory_has_its_page_faults_counted(self):
        for repaired, expected in (([], 256), (["repaired"], 0)):
            _, run = self.only_run(CASES, "cold-readback", *repaired, driver=POCL)
            (row,) = [it for it in run["commands"] if it["type"] == "read"]
            self.assertAlmostEqual(row["faults_per_mib"], expected, delta=30)
