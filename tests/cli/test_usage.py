"""Bad input, and what the output looks like."""

import json
import os
import pty
import subprocess

from harness import CLGAP, NO_DRIVER, ROOT, Case, batch_job, environment, fake, validator

SCALE = "kernel void scale(global float* x, float by) { x[get_global_id(0)] *= by; }"


class BadInput(Case):
    def with_kernel(self, code, **changes):
        self.write("scale.cl", code)
        step = {
            "source": "scale.cl",
            "kernel": "scale",
            "global": [16],
            "args": ["data", {"float": 0.5}],
            **changes,
        }
        return self.write("job.json", batch_job(extra=[step]))

    def test_a_kernel_that_does_not_compile_shows_the_build_log(self):
        self.assert_refused(
            "cycle",
            self.with_kernel("\nkernel void scale() { oops; }"),
            naming=["steps[2]", "scale.cl:2", "oops"],
        )

    def test_wrong_kernel_arguments_say_what_to_give(self):
        for changes, words in (
            ({"args": ["data"]}, "takes 2 arguments (float* x and float by)"),
            ({"args": ["data", {"int": 1}]}, 'Give a value, like { "float": 1 }'),
            ({"args": [{"long": 1}, {"float": 1}]}, "Give the name of a buffer"),
            ({"args": ["data", 0.5]}, "needs its type"),
            ({"kernel": "scael"}, 'Did you mean "scale"'),
            ({"local": [5]}, "divide each"),
            ({"global": [1 << 20], "local": [1 << 20]}, '"local" is too large'),
            ({"source": "none.cl"}, "relative to the config"),
        ):
            with self.subTest(words):
                self.assert_refused("cycle", self.with_kernel(SCALE, **changes), naming=[words])

    def test_a_kernel_that_prints_leaves_the_json_alone(self):
        job = self.with_kernel(SCALE.replace("{", '{ printf("hello\\n");'))
        done = self.clgap(
            "cycle", job, "--variants", "blocking", "--iterations", "1", "--json", "-"
        )
        self.assertTrue(self.checked(done.stdout)["verified"])
        self.assertIn("hello", done.stderr)

    def test_a_kernel_that_crashes_the_driver_is_named_as_the_likely_cause(self):
        job = self.with_kernel(SCALE.replace("(0)]", "(0) + (1L << 44)]"))
        self.assert_refused("cycle", job, status=3, naming=["outside its buffers"])

    def test_no_driver_says_what_to_install(self):
        for command in ("cycle", "floor", "devices"):
            self.assert_refused(command, driver=NO_DRIVER, status=3, naming=["pocl-opencl-icd"])

    def test_an_unknown_device_lists_the_known_ones(self):
        for wanted in ("7", "cpu", "radeon"):
            self.assert_refused(
                "cycle", "--device", wanted, driver=fake(), status=3, naming=[wanted, "Fake GPU 0"]
            )

    def test_a_buffer_larger_than_the_device_gives_both_sizes(self):
        self.assert_refused(
            "cycle", driver=fake(memory=1 << 20), naming=["buffers.data", "2 MiB", "512 KiB"]
        )

    def test_bad_usage_names_the_word(self):
        for arguments, words in (
            (["cycel"], '"cycle"'),
            (["cycle", "--varaints=a"], '"--variants"'),
            (["cycle", "--seconds", "0"], "--seconds"),
            (["cycle", "--full", "--iterations", "3"], "excludes"),
            (["cycle", "--full", "--variants", "batched"], "one variant"),
            (["cycle", "missing.json"], "missing.json"),
            ([], "cycle"),
        ):
            self.assert_refused(*arguments, naming=[words])

    def test_an_unwritable_output_is_refused_before_any_driver_is_asked(self):
        job = self.write("job.json", batch_job())
        for path, words in (
            ("no/such/report.json", "does not exist"),
            (".", "is a folder"),
            (job, "would replace"),
        ):
            self.assert_refused("cycle", job, "--json", path, driver=NO_DRIVER, naming=[words])

    def test_an_output_is_replaced_whole_or_not_at_all(self):
        report = self.write("report.json", "earlier")
        os.link(report, self.folder / "link")
        self.clgap("cycle", "--json", report, driver=NO_DRIVER, status=3)
        self.assertEqual(report.read_text(), "earlier")
        self.clgap("devices", "--json", report, driver=fake())
        self.assertEqual(self.checked(report.read_text())["kind"], "devices")
        self.assertEqual((self.folder / "link").read_text(), "earlier")
        self.assertEqual(sorted(os.listdir(self.folder)), ["link", "report.json"])


class Output(Case):
    def test_a_device_is_chosen_by_index_type_or_name(self):
        job = self.write("job.json", batch_job(1))
        for wanted, name, address in (
            ("1", "Fake GPU 1", "0000:02:00.0"),
            ("GPU", "Fake GPU 0", "0000:01:00.0"),
            ("gpu 1", "Fake GPU 1", "0000:02:00.0"),
        ):
            report = self.report("cycle", job, "--full", "--device", wanted, driver=fake(devices=2))
            device = report["runs"][0]["devices"][0]
            self.assertEqual((device["name"], device["id"]), (name, address))

    def test_the_text_answers_five_questions_on_one_screen(self):
        text = self.clgap("cycle", driver=fake(staging=300000)).stdout
        self.assertRegex(text, r"^batch-job: 400,000 iterations will take 1 h \d+ min")
        self.assertEqual(
            [line[0] for line in text.splitlines() if line[1:3] == ". "], list("12345")
        )
        self.assertLessEqual(len(text.splitlines()), 52)

    def test_text_fits_100_columns_and_keeps_names_as_text(self):
        config = batch_job()
        config["name"] = config["steps"][0]["name"] = "\x1b[2J" + "long " * 50
        for arguments in (
            ["cycle", self.write("job.json", config), "--iterations", "4"],
            ["floor"],
            ["devices"],
        ):
            text = self.clgap(*arguments, "--details", driver=fake()).stdout
            self.assertLessEqual(max(map(len, text.splitlines())), 100)
            self.assertNotIn("\x1b", text)

    def test_colour_is_for_terminals_without_no_color(self):
        for extra, coloured in (({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False)):
            screen, terminal = pty.openpty()
            subprocess.run(
                [CLGAP, "devices"],
                stdout=terminal,
                check=True,
                env=environment({**fake(), "TERM": "xterm", **extra}),
            )
            self.assertEqual(b"\x1b" in os.read(screen, 65536), coloured)
            os.close(screen)
            os.close(terminal)

    def test_shipped_configs_pass_their_schema_and_a_misspelt_one_does_not(self):
        for path in ("batch-job", "launch-bound", "transfer-bound", "example/smooth"):
            validator("cycle").validate(json.loads((ROOT / f"configs/{path}.json").read_text()))
        self.assertFalse(validator("cycle").is_valid(batch_job(extra=[{"hots": "1 ms"}])))

    def test_the_report_schema_requires_the_ledger(self):
        report = self.cycle(batch_job(1), "--full", driver=fake())
        del report["runs"][0]["ledger"]["host_ns"]
        self.assertFalse(validator("report").is_valid(report))
