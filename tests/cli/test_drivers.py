"""Real drivers. Nothing here depends on how fast the machine is."""

import signal
import struct
import subprocess

from harness import (
    CLGAP,
    OCLGRIND,
    POCL,
    ROOT,
    RUSTICL,
    Case,
    batch_job,
    commands,
    environment,
    reasons,
)

EVERY_KIND = "blocking,batched:3+pinned,pipelined,pipelined+pinned"


class Pocl(Case):
    def test_kernel_times_are_trusted_and_all_variants_agree(self):
        report = self.report("cycle", "--iterations", "8")
        self.assertEqual(len({run["checksum"] for run in report["runs"]}), 1)
        self.assertTrue(report["checked_against_host"])
        for run in report["runs"]:
            self.assertEqual(run["trust"]["verdict"], "trusted", run["trust"])
            self.assertEqual(commands(run)["kernel1"]["timed"], 8)

    def test_a_host_step_is_host_time(self):
        run = self.cycle(
            batch_job(extra=[{"host": "2 ms"}]),
            "--variants",
            "blocking",
            "--iterations",
            "20",
            driver=POCL,
        )["runs"][0]
        self.assertGreaterEqual(run["ledger"]["host_ns"], 20 * 2e6)

    def test_every_built_in_step_stores_what_the_host_computes(self):
        (self.folder / "in.bin").write_bytes(struct.pack("64I", *range(64)))
        config = {
            "iterations": 10,
            "buffers": {
                "a": {"file": "in.bin", "vary": True},
                "b": {"size": 256, "pattern": "ramp"},
                "c": {"size": 256, "pattern": {"float": 1.5}},
            },
            "steps": [
                {"map": "a", "access": "write"},
                {"copy": "a", "to": "b", "size": 128},
                {"spin": "10 us", "buffer": "b", "repeat": 3, "wait": True},
                {"fill": "c", "value": {"int2": [1, -2]}, "size": 64},
                {"marker": True},
                {"map": "b"},
                {"read": "c"},
            ],
        }
        report = self.cycle(config, "--variants", EVERY_KIND, "--iterations", "4", driver=POCL)
        self.assertTrue(report["verified"] and report["checked_against_host"])
        self.assertEqual(
            {command["type"] for command in report["runs"][0]["commands"]},
            {"map", "unmap", "copy", "kernel", "fill", "marker", "read"},
        )

    def test_a_users_kernel_gets_its_options_arguments_and_three_dimensions(self):
        self.write(
            "k.cl",
            """
            kernel void k(global uint* out, local uint* shared, uint2 add) {
              size_t i = (get_global_id(2) * 2 + get_global_id(1)) * 4 + get_global_id(0);
              shared[get_local_id(0)] = i * FACTOR + add.x - add.y;
              out[i] = shared[get_local_id(0)];
            }""",
        )
        config = {
            "iterations": 3,
            "buffers": {"out": {"size": 64, "pattern": "ramp"}},
            "steps": [{"read": "out"}],
        }
        ramp = self.cycle(config, "--full", driver=POCL)["runs"][0]["checksum"]
        config["buffers"]["out"]["pattern"] = "zeros"
        config["steps"].insert(
            0,
            {
                "source": "k.cl",
                "kernel": "k",
                "options": "-DFACTOR=1",
                "global": [4, 2, 2],
                "local": [4, 1, 1],
                "args": ["out", {"local": 16}, {"uint2": [7, 7]}],
            },
        )
        self.assertEqual(self.cycle(config, "--full", driver=POCL)["runs"][0]["checksum"], ramp)

    def test_ctrl_c_reports_what_was_done(self):
        job = self.write("job.json", batch_job(10**9))
        with subprocess.Popen(
            [CLGAP, "cycle", job, "--full", "--json", "-"],
            text=True,
            env=environment(POCL),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as process:
            self.assertIn("ETA", process.stderr.readline())
            process.send_signal(signal.SIGINT)
            run = self.checked(process.stdout.read())["runs"][0]
        self.assertEqual(process.returncode, 0)
        self.assertFalse(run["complete"])
        self.assertGreater(run["iterations"], 0)
        self.assertEqual(commands(run)["store"]["timed"], run["iterations"])

    def test_the_floor_measures_every_way_to_wait(self):
        floor = self.report("floor", "--seconds", "0.5")["floor"]
        self.assertEqual(len([wait for wait in floor["waits"] if wait["launch_ns"] > 0]), 5)
        self.assertGreater(floor["queued_to_start_ns"], 0)


class OtherDrivers(Case):
    def test_rusticl_completes_untrusted_and_invents_no_time(self):
        report = self.report("cycle", "--iterations", "2", driver=RUSTICL)
        self.assertTrue(report["verified"])
        for run in report["runs"]:
            self.assertEqual(run["trust"]["verdict"], "untrusted")
            self.assertTrue(reasons(run))
            self.assertEqual(run["ledger"]["kernel_ns"], 0)
            self.assertIsNone(commands(run)["kernel1"]["device_ns"])

    def test_the_shipped_kernels_are_clean_under_oclgrind(self):
        for config in (self.write("job.json", batch_job()), ROOT / "configs/example/smooth.json"):
            done = self.clgap(
                "cycle",
                config,
                "--variants",
                "blocking,pipelined+pinned",
                "--iterations",
                "1",
                "--json",
                "-",
                driver=OCLGRIND,
            )
            self.assertEqual(done.stderr, "")
            self.assertTrue(self.checked(done.stdout)["verified"])
