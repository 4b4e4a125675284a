"""`clgap boost`: exact savings on the lazy driver, and the same results under every fix."""

import ctypes
import json
import os
import signal

from harness import BUILD, CLGAP, POCL
from recording import EMPTY, JOBS, PLANTED, PROGRAMS, PYTHON, findings, line_of, on_fake
from watching import WatchingCase, until

RANDOM = BUILD / "tests" / "random_programs" / "random_programs"
LAZY = {"OCL_ICD_VENDORS": str(BUILD / "tests" / "lazy_driver" / "liblazy_driver.so")}
ALL = "pin,flush,sleep-waits,defer-waits"
COPIES = ["spin1=200000", "spin2=0", "bytes=262144", "iterations=8000"]
OFF = ["--timing", "off"]  # The lazy driver cannot switch profiling, as NVIDIA's does.
TINY = [*EMPTY, "iterations=40000"]


def on_lazy(**settings):
    return [
        *on_fake()[:-4],
        *(f"{k}={v}" for k, v in {**LAZY, **settings}.items()),
        *on_fake()[-4:],
    ]


def can_pin():
    userfaultfd, user_mode_only = {"x86_64": 323}.get(os.uname().machine, 282), 1
    return ctypes.CDLL(None).syscall(userfaultfd, os.O_CLOEXEC | user_mode_only) >= 0


def fixes(report):
    return {fix["id"]: fix for fix in report["fixes"]}


class BoostCase(WatchingCase):
    def boost(self, *program, options=("--fixes", "all"), before=(), status=0):
        words = ["-o", self.trace, "--force", "--no-calibration", "--json", "report", *options]
        done = self.execute([*before, CLGAP, "boost", *words, "--", *program], POCL, status)
        return done, self.checked((self.folder / "report").read_text())

    def need_pins(self):
        if not can_pin():
            self.skipTest("userfaultfd is refused here")


class Experiment(BoostCase):
    def saving(self, *job, fix_list, **settings):
        """The share of the loop's time that was saved, which the report must state."""
        program = [*on_lazy(**settings), PLANTED, *job]
        bare = json.loads(self.execute(program, {}).stdout)
        done, report = self.boost(*program, options=["--fixes", fix_list])
        boosted = json.loads(done.stdout)
        self.assertEqual(boosted["checksum"], bare["checksum"])
        saved_ns = bare["loop_ns"] - boosted["loop_ns"]
        for stated_ns in (
            report["runs"][0]["boost"]["saving_ns"],
            sum(it["saving_ns"] for it in report["fixes"] if it["applied"]),
        ):
            self.assertAlmostEqual(stated_ns, saved_ns, delta=0.02 * bare["loop_ns"])
        return saved_ns / bare["loop_ns"], fixes(report), done.stderr

    def test_pin_saves_what_pinning_by_hand_does(self):
        self.need_pins()
        saved, found, text = self.saving(*COPIES, fix_list="pin")
        plain, pinned = (
            json.loads(self.execute([*on_lazy(), PLANTED, *COPIES, it], {}).stdout)["loop_ns"]
            for it in ("pinned=0", "pinned=1")
        )
        self.assertAlmostEqual(saved, 1 - pinned / plain, delta=0.05)
        self.assertEqual((found["pin"]["applied"], found["pin"]["verdict"]), (True, "helps"))
        self.assertIn("2 arrays, 512 KiB", text)
        self.assertIn(line_of("planted.cpp", "clEnqueueWriteBuffer("), text)
        self.assertEqual(found["defer-waits"]["reason"], "not asked for")

    def test_pin_is_a_default_only_on_a_tested_driver(self):
        self.need_pins()
        untested, tested = (
            fixes(self.boost(*on_lazy(LAZY_OPENCL=it), PLANTED, *COPIES, options=OFF)[1])["pin"]
            for it in ("", "nvidia")
        )
        self.assertEqual((untested["applied"], tested["applied"]), (False, True))
        self.assertIn("not tested on this driver", untested["reason"])

    def test_a_quick_loop_with_nothing_to_win_is_counted_whole(self):
        _, report = self.boost(*on_lazy(), PLANTED, *TINY, options=[])
        self.assertAlmostEqual(report["runs"][0]["boost"]["iterations"], 40000, delta=300)

    def test_deferred_waits_leave_one_of_four(self):
        saved, found, text = self.saving(*TINY, fix_list="all")
        self.assertGreater(saved, 0.6)
        self.assertEqual([name for name in found if found[name]["applied"]], ["defer-waits"])
        self.assertIn("own timers", text)
        self.assertEqual(found["sleep-waits"]["reason"], "the waits are short")
        self.assertEqual(self.report("report", self.trace)["fixes"], list(found.values()))

    def test_the_device_works_during_host_work_after_a_deferred_wait(self):
        job = [*on_lazy(LAZY_OPENCL="holds-back"), PROGRAMS / "cases", "wait-then-work"]
        by_hand_ns = int(self.execute([*job, "repaired"], {}).stdout)
        done, _ = self.boost(*job, options=["--fixes", "defer-waits"])
        self.assert_close(int(done.stdout), by_hand_ns, 0.06)

    def test_a_second_loop_of_the_same_kernel_gets_an_experiment_of_its_own(self):
        job = [*on_lazy(), PROGRAMS / "cases", "two-loops"]
        bare_ns, by_hand_ns = (int(self.execute(it, {}).stdout) for it in (job, [*job, "repaired"]))
        done, _ = self.boost(*job, options=["--fixes", "defer-waits"])
        self.assertGreater(bare_ns - int(done.stdout), 0.75 * (bare_ns - by_hand_ns))

    def test_a_program_from_pyopencls_cache_is_named_as_the_hindrance(self):
        job = ["env", f"XDG_CACHE_HOME={self.folder}", PYTHON, JOBS / "copies_job.py", 3000, 64, 1]
        self.execute(job, POCL)
        found = fixes(self.boost(*job, options=["--trial"])[1])["defer-waits"]
        self.assertIn("PYOPENCL_NO_CACHE", found["reason"])

    def test_flush_is_kept_only_where_the_driver_holds_work_back(self):
        job = ["spin1=300000", "spin2=0", "bytes=64", "host_us=300", "wait_every=2"]
        job += ["iterations=3000"]
        saved, found, _ = self.saving(*job, fix_list="flush", LAZY_OPENCL="holds-back")
        self.assertGreater(saved, 0.2)
        self.assertTrue(found["flush"]["applied"])
        _, found, _ = self.saving(*job, fix_list="flush")
        self.assertEqual((found["flush"]["applied"], found["flush"]["verdict"]), (False, "no-gain"))

    def test_sleep_saves_cpu_time_and_costs_no_wall_time(self):
        job = ["spin1=9000000", "spin2=0", "bytes=64", "iterations=1000"]
        saved, found, _ = self.saving(*job, fix_list="sleep-waits")
        self.assertAlmostEqual(saved, 0, delta=0.001)
        self.assertEqual(found["sleep-waits"]["verdict"], "helps")
        self.assertGreater(found["sleep-waits"]["cpu_saving_ns"], 0.8 * 9e9)

    def test_a_trial_gives_each_fixs_whole_worth(self):
        program = [*on_lazy(), PLANTED, *TINY]
        bare_ns = json.loads(self.execute(program, {}).stdout)["loop_ns"]
        done, report = self.boost(*program, options=["--trial"])
        saved_ns = bare_ns - json.loads(done.stdout)["loop_ns"]
        self.assert_close(fixes(report)["defer-waits"]["saving_ns"], 2 * saved_ns, 0.05)

    def test_fixes_stand_aside_and_say_why(self):
        self.need_pins()
        for job, fix, words in (
            ([*COPIES, "pinned=1"], "pin", "pinned already"),
            ([*TINY, "pinned=1"], "pin", "no buffer copy"),
            ([*EMPTY, "iterations=3"], "defer-waits", "no loop"),
        ):
            found = fixes(self.boost(*on_lazy(), PLANTED, *job)[1])[fix]
            self.assertFalse(found["applied"])
            self.assertIn(words, found["reason"])

    def test_without_userfaultfd_nothing_is_pinned(self):
        before = [PROGRAMS / "undisturbed", "--no-perf"]
        _, report = self.boost(*on_lazy(), PLANTED, *COPIES, before=before)
        self.assertIn("userfaultfd", fixes(report)["pin"]["reason"])
        self.assertEqual(report["runs"][0]["boost"]["pinned_bytes"], 0)


class Manners(BoostCase):
    def test_an_unknown_fix_is_refused_before_the_job_starts(self):
        words = ["boost", "--fixes", "pin,defer-wait", "--", "touch", "ran"]
        self.assert_refused(*words, naming=['"defer-wait"', "defer-waits"], status=125)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_job_without_opencl_keeps_its_output_and_status(self):
        done, report = self.boost("sh", "-c", "echo out; exit 7", status=7)
        self.assertEqual(done.stdout, "out\n")
        self.assertEqual([fix["applied"] for fix in report["fixes"]], [False] * 4)

    def test_each_way_in_reaches_the_booster_on_a_real_driver(self):
        job = [PLANTED, *EMPTY, "iterations=5000"]
        bare = json.loads(self.execute(job, POCL).stdout)
        for way in ("layer", "loader"):
            done, report = self.boost(*job, options=["--trial", "--inject", way])
            self.assertEqual(json.loads(done.stdout)["checksum"], bare["checksum"])
            (run,) = report["runs"]
            waits = next(it["count"] for it in run["calls"] if it["name"] == "clFinish")
            self.assertLess(waits, 4 * 5000)
            self.assertEqual(sum(it["count"] for it in run["commands"]), 4 * 5000)

    def test_a_calibration_after_the_job_keeps_its_fixes(self):
        words = ["boost", "--trial", "-o", self.trace, "--", PLANTED, *EMPTY, "iterations=5000"]
        self.assertNotIn("Not boosted", self.clgap(*words).stderr)
        (run,) = self.report("report", self.trace)["runs"]
        self.assertGreater(run["boost"]["iterations"], 0)

    def test_the_job_stays_right_when_clgap_is_killed(self):
        job = [*on_lazy(), PLANTED, *COPIES]
        script = 'kill -KILL $PPID; exec "$@"'
        words = [CLGAP, "boost", "--fixes", "all", "--", "sh", "-c", script, "job", *job]
        done = self.execute(words, POCL, -signal.SIGKILL)
        bare = json.loads(self.execute(job, {}).stdout)
        self.assertEqual(json.loads(done.stdout)["checksum"], bare["checksum"])

    def test_a_daemon_shows_what_was_saved(self):
        self.start_daemon()
        self.run_job(*on_lazy(), PLANTED, *TINY, options=["--boost", "defer-waits"])
        (job,) = self.wait_for(1, "ended")
        self.assertGreater(job["boost_saving_ns"], job["wall_ns"])
        self.assertTrue(fixes(self.stored(job))["defer-waits"]["applied"])
        series = 'boost_saved_seconds_total{workload="planted"}'
        until(lambda: self.metrics()[series] >= 0.99 * job["boost_saving_ns"] / 1e9)
        self.assertIn("boost saved", self.clgap("history", "--state", self.state).stdout)
        self.assertIn(
            "pin,flush,sleep-waits,tested",
            self.clgap("env", "--state", self.state, "--boost").stdout,
        )

    def test_a_finding_names_the_fix_that_covers_it(self):
        _, run = self.only_run(*on_fake(staging=30_000), PLANTED, "iterations=200", "spin1=0")
        self.assertIn("clgap boost --fixes pin", findings(run)["pageable-transfers"]["advice"])


class RandomPrograms(BoostCase):
    def lines(self, program, seeds, fix_list="", library=BUILD, **settings):
        """Without a collector, so that only the booster takes time."""
        layer = library / "lib" / "clgap" / "libclgap_recorder.so"
        words = on_lazy(OPENCL_LAYERS=layer, CLGAP_BOOST=fix_list, **settings)
        done = self.execute([*words, "setarch", "-R", program, *seeds], {})
        self.assertEqual(done.stderr, "")
        return [line.split() for line in done.stdout.splitlines()]

    def assert_same(self, bare, boosted):
        self.assertEqual([it[1][-2:] for it in bare], ["/0"] * len(bare))
        self.assertEqual([it[:2] for it in boosted], [it[:2] for it in bare])

    def test_every_fix_gives_the_same_results(self):
        bare = self.lines(RANDOM, [0, 300])
        waits, pinned = (sum(int(it[column]) for it in bare) for column in (2, 3))
        for fix_list in ("trial,pin", "trial,defer-waits", "trial," + ALL, ALL):
            with self.subTest(fix_list):
                boosted = self.lines(RANDOM, [0, 300], fix_list)
                self.assert_same(bare, boosted)
                if fix_list == "trial,defer-waits":
                    self.assertLess(sum(int(it[2]) for it in boosted), 0.95 * waits)
                if fix_list == "trial,pin" and can_pin():
                    self.assertGreater(sum(int(it[3]) for it in boosted), pinned + 1000)

    def test_the_booster_is_clean_under_sanitizers(self):
        options = {"ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0"}
        options["TSAN_OPTIONS"] = "detect_deadlocks=0"
        for name in ("address", "thread"):
            sides = [
                self.lines(f"{RANDOM}_{name}", [0, 60], it, PROGRAMS / name, **options)
                for it in ("", "trial," + ALL)
            ]
            self.assert_same(*sides)

    def test_and_on_a_real_driver(self):
        program = [RANDOM, 0, 12, 1000]
        bare = self.execute(program, POCL).stdout
        done, _ = self.boost(*program, options=["--trial"])
        self.assert_same(
            *([it.split() for it in text.splitlines()] for text in (bare, done.stdout))
        )
