"""`clgap sweep`: its blurs against OpenCV's, its checks, and its times on the fake driver."""

import json
import os
import xml.etree.ElementTree

import cv2
import numpy

from harness import (
    CLGAP,
    COMPLETION,
    DISPATCH,
    ENQUEUE,
    NO_DRIVER,
    OCLGRIND,
    POCL,
    ROOT,
    Case,
    fake,
    validator,
)

SHIPPED = json.loads((ROOT / "configs/blur-21.json").read_text())
HOST = SHIPPED["implementations"][:3]
DEVICE = SHIPPED["implementations"][3:]
EXAMPLE = ROOT / "configs/example"

SQUARE = """
kernel void square(global const float* in, global float* out) {
  size_t i = get_global_id(0);
  if (i != SKIPPED) out[i] = in[i] * in[i] + ERROR;
}"""


def points(report):
    return {(it["implementation"], it["size"]): it for it in report["points"]}


def square(name, error=0, skipped=-1):
    return {
        "name": name,
        "source": "square.cl",
        "kernel": "square",
        "options": f"-DERROR={error:.1e}f -DSKIPPED={skipped}",
        "global": "size",
        "args": ["input", "output"],
    }


class Sweep(Case):
    def config(self, **changes):
        config = {key: value for key, value in {**SHIPPED, **changes}.items() if value is not None}
        validator("sweep").validate(config)
        return self.write("sweep.json", config)

    def sweep(self, *arguments, driver=POCL, status=0, **changes):
        return self.report(
            "sweep", self.config(**changes), *arguments, driver=driver, status=status
        )

    def own(self, *implementations, options=(), status=0):
        self.write("square.cl", SQUARE)
        changes = {"computation": "own", "box": None, "elements": "size", "sizes": [100]}
        return self.sweep(*options, **changes, implementations=list(implementations), status=status)

    def test_every_blur_agrees_with_opencv(self):
        for box, sizes in (
            (21, [1, 2, 33, 131]),
            (200, [7, 65]),
            (201, [45]),
            (2, [130, 257]),
            (1, [9]),
        ):
            report = self.sweep("--save", "images", box=box, sizes=sizes, limit="none")
            self.assertEqual([it["verified"] for it in report["points"]], [True] * 7 * len(sizes))
            self.assert_as_opencv(report)

    def test_running_sums_agree_where_a_wide_box_crosses_their_bands(self):
        for box in (200, 201):
            running = ["host-running", "separable"]
            self.assert_as_opencv(
                self.sweep("--save", "images", box=box, sizes=[1001], implementations=running)
            )

    def assert_as_opencv(self, report):
        box = report["box"]
        for (name, size), point in points(report).items():
            with self.subTest(box=box, size=size, name=name):
                image, reference, result = (
                    numpy.load(self.folder / f"images/{size}{part}.npy")
                    for part in (".input", ".reference", f"-{name}")
                )
                self.assertEqual(image.shape, (size, size))
                expected = cv2.blur(image, (box, box), borderType=cv2.BORDER_REPLICATE)
                self.assertLess(abs(reference - expected).max(), 2e-7)
                self.assertLess(abs(result - expected).max(), report["tolerance"])
                self.assertAlmostEqual(
                    abs(result - reference).max(), point["max_error"], delta=1e-7
                )

    def test_the_kernels_run_clean_under_oclgrind(self):
        for box, size in ((4, 35), (9, 3), (2, 130)):
            names = DEVICE if size < 100 else DEVICE[-1:]
            config = self.config(box=box, sizes=[size], limit="none", implementations=names)
            done = self.clgap(
                "sweep", config, "--json", "-", driver={**OCLGRIND, "CLGAP_LOG": "warn"}
            )
            self.assertEqual(done.stderr, "")
            self.assertEqual(
                [it["verified"] for it in self.checked(done.stdout)["points"]], [True] * len(names)
            )

    def test_a_window_that_is_off_by_one_pixel_is_wrong(self):
        source = (EXAMPLE / "two-pass.cl").read_text()
        config = json.loads((EXAMPLE / "two-pass.json").read_text())
        self.write("two-pass.cl", source)
        changes = {"box": 201, "sizes": [500], "implementations": config["implementations"][2:]}
        self.assertTrue(self.sweep(**changes)["verified"])
        self.write("two-pass.cl", source.replace("x + i * dx", "x + (i + 1) * dx"))
        report = self.sweep(**changes, status=1)
        self.assertEqual([it["verified"] for it in report["points"]], [False, True])
        self.assertIn(
            "Wrong result from two-pass at size 500: the pixel in row", report["warnings"][0]
        )
        self.assertEqual(report["gains"], [])

    def test_a_computation_of_your_own_is_held_against_its_first_implementation(self):
        entries = [
            square("first"),
            square("near", 5e-5),
            square("far", 2e-4),
            square("lazy", 0, 42),
        ]
        report = self.own(*entries, status=1)
        self.assertEqual([it["verified"] for it in report["points"]], [None, True, False, False])
        self.assertIn("element 42 is not a number", report["warnings"][1])
        chosen = self.own(*entries, options=["--only", "far"], status=1)
        self.assertEqual([it["implementation"] for it in chosen["points"]], ["first", "far"])

    def test_small_values_are_checked_and_no_run_sees_the_last_ones_result(self):
        head = "kernel void square(global const float* in, global float* out) {"
        head += "size_t i = get_global_id(0);"
        self.write("small.cl", head + "out[i] = in[i] * 1e-6f; }")
        self.write("zero.cl", head + "out[i] = 0; }")
        self.write("once.cl", head + "out[i] = isnan(out[i]) ? in[i] * 1e-6f : 7; }")
        entries = [{**square(name), "source": f"{name}.cl"} for name in ("small", "zero", "once")]
        report = self.own(*entries, status=1)
        self.assertEqual([it["verified"] for it in report["points"]], [None, False, True])

    def test_each_part_of_a_run_is_the_drivers_own(self):
        script = {"staging": 100_000, "transfer": 40_000, "kernel": 700_000, "build": 9_000_000}
        report = self.sweep("--only", "separable", sizes=[64], driver=fake(**script), status=1)
        (point,) = report["points"]
        overhead = ENQUEUE // 2 + DISPATCH + COMPLETION
        self.assertAlmostEqual(point["kernel_ns"], 2 * 700_000, delta=1)
        self.assertAlmostEqual(point["transfer_ns"], 2 * (140_000 + overhead), delta=10)
        self.assertAlmostEqual(point["launch_ns"], 2 * overhead, delta=1000)
        self.assertEqual(sum(point["ledger"].values()), point["total_ns"])
        first = point["first"]
        self.assertEqual(first["build_ns"], 9_000_000)
        self.assertEqual(first.pop("total_ns"), sum(first.values()))
        self.assertEqual(report["copies"], [{"size": 64, "copy_ns": 40_000}])

    def test_untrusted_times_leave_the_total_and_no_parts(self):
        report = self.sweep("--only", "register", sizes=[64], driver=fake(constant=7), status=1)
        (point,) = report["points"]
        self.assertGreater(point["total_ns"], 0)
        self.assertEqual(
            (point["kernel_ns"], point["transfer_ns"], report["copies"]), (None, None, [])
        )
        self.assertIn("cannot be trusted", " ".join(report["warnings"]))

    def test_a_point_past_the_time_limit_or_the_memory_is_not_run(self):
        driver = fake(kernel=300_000_000, memory=1 << 22)
        report = self.sweep(
            "--only",
            "register,beginner",
            sizes=[40, 5000, 200],
            limit="1 s",
            driver=driver,
            status=1,
        )
        found = points(report)
        self.assertEqual(
            [found["register", size]["status"] for size in report["sizes"]],
            ["measured", "over-time-limit", "over-memory"],
        )
        self.assertEqual(found["beginner", 40]["status"], "unsupported")
        self.assertGreater(found["register", 200]["predicted_ns"], 1e9)
        for point in report["points"]:
            if point["status"] != "measured":
                self.assertEqual(
                    [point[key] for key in ("total_ns", "first", "verified")], [None] * 3
                )
                self.assertTrue(point["reason"])

    def test_the_host_needs_no_driver_and_the_plot_is_svg(self):
        config = self.config(name="a <b> & c", sizes=[30, 60], implementations=HOST)
        done = self.clgap("sweep", config, "--svg", "plot.svg", driver=NO_DRIVER)
        self.assertIn("point 1 of 6", self.clgap("sweep", config, "--limit", "none").stderr)
        self.assertIn("the host's best", done.stdout)
        root = xml.etree.ElementTree.parse(self.folder / "plot.svg").getroot()
        texts = [it.text for it in root.iter("{http://www.w3.org/2000/svg}text")]
        self.assertLessEqual({*HOST, "time, linear", "time, logarithmic"}, set(texts))
        self.assertIn("a <b> & c", texts[0])

    def test_the_shipped_configs_fit_their_schema_and_run(self):
        for path in (
            ROOT / "configs/blur-21.json",
            ROOT / "configs/blur-201.json",
            EXAMPLE / "two-pass.json",
        ):
            validator("sweep").validate(json.loads(path.read_text()))
            self.assertTrue(
                all(it["verified"] for it in self.report("sweep", path, "--sizes", "12")["points"])
            )

    def test_bad_input_is_refused_with_its_cause(self):
        self.write("square.cl", SQUARE)
        for changes, naming in (
            ({"implementations": ["seperable"]}, ["implementations[0]", '"separable"']),
            ({"implementations": ["register", "register"]}, ["twice"]),
            ({"implementations": [{**square("a"), "global": "sise * 2"}]}, ["global", '"size"']),
            (
                {"implementations": [{**square("a"), "options": ""}]},
                ["does not compile", "SKIPPED"],
            ),
            ({"implementations": [{**square("a"), "local": 16}], "sizes": [32, 40]}, ["size 40"]),
            ({"implementations": [{"name": "a", "read": "output"}]}, ["stored for you"]),
            ({"box": 0}, ["box", "out of range"]),
            ({"sizes": []}, ["sizes"]),
            ({"limit": "soon"}, ["limit", '"none"']),
        ):
            self.assert_refused(
                "sweep", self.write("bad.json", {**SHIPPED, **changes}), naming=naming
            )
        self.assert_refused("sweep", self.config(), "--sizes", "10,000", naming=["10000"])
        self.assert_refused("sweep", self.config(), "--only", "fast", naming=["--only", "register"])
        self.assert_refused("sweep", ROOT / "configs/batch-job.json", naming=["clgap cycle"])
        self.assert_refused("cycle", self.config(), naming=["clgap sweep"])

    def test_openmps_binding_does_not_confine_a_recorded_job(self):
        done = self.execute(
            [CLGAP, "record", "--", "grep", "Cpus_allowed:", "/proc/self/status"],
            {"OMP_PROC_BIND": "true"},
        )
        mask = int(done.stdout.split()[1].replace(",", ""), 16)
        self.assertEqual(mask, sum(1 << cpu for cpu in os.sched_getaffinity(0)))
