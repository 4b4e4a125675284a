"""Real programs with known answers."""

import json
import os
import unittest

from harness import BUILD, CLGAP, POCL, RUSTICL, commands
from recording import EMPTY, JOBS, PLANTED, PYTHON, RecordingCase, calls, counts

CONDA = BUILD / "conda" / "bin" / "python"
FOUR = ["clEnqueueWriteBuffer", "kernel1", "kernel2", "clEnqueueReadBuffer"]


class Jobs(RecordingCase):
    def test_planted_is_counted_once_by_each_way_in(self):
        bare = json.loads(self.execute([PLANTED], POCL).stdout)
        for way in ("layer", "loader", "both"):
            with self.subTest(way):
                output, run = self.only_run(PLANTED, options=["--inject", way])
                self.assertEqual(json.loads(output)["checksum"], bare["checksum"])
                self.assertEqual(counts(run), dict.fromkeys(FOUR, 300))
                self.assertEqual(
                    (calls(run)["clFinish"], calls(run)["clGetPlatformIDs"]), (1201, 1)
                )
                self.assertEqual(run["trust"]["verdict"], "trusted", run["trust"])

    def test_device_time_equals_the_jobs_own_sum(self):
        output, run = self.only_run(PLANTED, "events=2", options=["--timing", "all"])
        self.assertEqual(run["event_sum_ns"], json.loads(output)["device_ns"])

    def test_a_killed_job_keeps_every_command(self):
        _, run = self.only_run(PLANTED, "kill_at=200", status=-9)
        self.assertEqual(counts(run), dict.fromkeys(FOUR, 200))
        self.assertEqual(run["recording"]["signal"], 9)

    def test_rusticl_is_counted_and_gets_no_invented_time(self):
        _, run = self.only_run(PLANTED, *EMPTY, "iterations=2000", driver=RUSTICL)
        self.assertEqual(counts(run), dict.fromkeys(FOUR, 2000))
        self.assertEqual((run["trust"]["verdict"], run["ledger"]["kernel_ns"]), ("untrusted", 0))

    def check_pyopencl(self, python, driver):
        job = [python, JOBS / "pyopencl_job.py"]
        bare = json.loads(self.execute(job, driver).stdout)
        output, run = self.only_run(*job, driver=driver)
        self.assertEqual(json.loads(output)["checksum"], bare["checksum"])
        self.assertEqual(counts(run), dict.fromkeys(FOUR, 500))
        self.assertEqual(run["name"], "pyopencl_job.py")
        self.assertGreater(run["ledger"]["host_ns"], 0.9 * json.loads(output)["host_ns"])

    def test_pyopencl(self):
        self.check_pyopencl(PYTHON, POCL)

    @unittest.skipUnless(CONDA.exists(), "scripts/test installs it where micromamba is to be had")
    def test_conda_pyopencl_keeps_its_own_loader_and_driver(self):
        listing = "import pyopencl; print([it.version for it in pyopencl.get_platforms()])"
        self.unchanged(CONDA, "-c", listing, driver={})
        self.check_pyopencl(CONDA, {})

    def test_opencv(self):
        driver = {**POCL, "OPENCV_OPENCL_DEVICE": ":CPU:0", "OPENCV_OPENCL_CACHE_ENABLE": "0"}
        for way in ("layer", "loader"):
            run = self.unchanged(
                PYTHON, JOBS / "opencv_job.py", driver=driver, options=["--inject", way]
            )
            kernels = [it["count"] for it in run["commands"] if it["type"] == "kernel"]
            self.assertGreaterEqual(len(kernels), 3)
            self.assertEqual({count % 100 for count in kernels}, {0})

    def test_clpeak(self):
        output, run = self.only_run("clpeak", "--kernel-latency")
        self.assertIn("Kernel launch latency", output)
        self.assertEqual(counts(run)["global_bandwidth_v1_local_offset"], 20002)

    def test_ffmpeg(self):
        run = self.unchanged(
            *"""ffmpeg -nostdin -v error -init_hw_device opencl=ocl:0.0
            -filter_hw_device ocl -f lavfi -i testsrc=size=160x120:rate=25 -frames:v 50
            -vf format=yuv420p,hwupload,avgblur_opencl=3,hwdownload,format=yuv420p
            -f md5 -""".split()
        )
        self.assertEqual(
            [counts(run)[name] for name in ("avgblur_horiz", "avgblur_vert")], [150, 150]
        )
        self.assertIsNotNone(commands(run)["avgblur_vert"]["device_ns"])

    def test_ranks_stand_side_by_side_and_the_slowest_is_named(self):
        launcher = [
            "mpirun",
            "-n",
            "4",
            "--oversubscribe",
            "--mca",
            "plm",
            "isolated",
            "--mca",
            "oob_tcp_if_include",
            "lo",
        ]
        launcher += ["--allow-run-as-root"] if os.geteuid() == 0 else []
        job = [
            "sh",
            "-c",
            'exec "$0" iterations=50 stall_at=$((OMPI_COMM_WORLD_RANK == 2 ? 1 : -1)) '
            "stall_ms=1000",
            PLANTED,
        ]
        self.execute([PLANTED, "iterations=1"], POCL)  # fills the driver's cache
        self.execute([*launcher, CLGAP, "record", "-o", "%h-%r-%p.clgap", "--", *job], POCL)
        traces = sorted(self.folder.glob("*.clgap"), reverse=True)
        report = self.report("report", *traces)
        self.assertEqual([run["rank"] for run in report["runs"]], [0, 1, 2, 3])
        for run in report["runs"]:
            self.assertEqual(counts(run), dict.fromkeys(FOUR, 50))
        walls = [run["wall_ns"] for run in report["runs"]]
        self.assertEqual(report["slowest"], walls.index(max(walls)))
        self.assertGreater(walls[2], 1e9)
        self.assertIn(
            f"slowest of 4 runs is planted (rank {report['slowest']}",
            self.clgap("report", *traces).stdout,
        )
