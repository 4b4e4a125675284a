"""A real Prometheus scrapes the daemon, and runs the shipped rules and queries."""

import json
import pathlib
import shutil
import subprocess
import time
import urllib.parse

import yaml

from harness import POCL, ROOT
from recording import PLANTED
from watching import WatchingCase, fetch, free_port, until

DEPLOY = ROOT / "deploy"


class Prometheus(WatchingCase):
    def start_prometheus(self):
        config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}

        config["scrape_configs"][0]["static_configs"][0]["targets"] = [f"127.0.0.1:{self.port}"]
        shutil.copy(DEPLOY / "prometheus/alerts.yml", self.folder)
        self.prometheus = f"127.0.0.1:{free_port()}"
        flags = [
            f"--config.file={self.write('prometheus.yml', config)}",
            "--storage.tsdb.path=data",
        ]
        self.start(
            ["prometheus", *flags, f"--web.listen-address={self.prometheus}"],
            {},
            stderr=subprocess.DEVNULL,
        )

        def has_scraped():
            try:
                return self.query("clgap_cycle_launch_seconds")
            except (OSError, ValueError):
                return False

        until(has_scraped, 120)

    def query(self, expression, at=None):
        words = urllib.parse.urlencode({"query": expression, "time": at or time.time()})
        answer = json.loads(fetch(f"http://{self.prometheus}/api/v1/query?{words}")[1])
        self.assertEqual(answer["status"], "success", answer)
        return [float(it["value"][1]) for it in answer["data"]["result"]]

    def test_a_rate_inside_the_loop_gives_the_host_share_and_the_dashboard_has_data(self):
        self.start_daemon(schedule=[{"run": "floor", "every": "1 h", "seconds": 0.2}], driver=POCL)
        self.start_prometheus()
        own = json.loads(self.run_job(PLANTED, "iterations=10000", "host_us=2000", driver=POCL))
        at = time.time() - 1
        window = f"{int(own['loop_ns'] / 1e9) - 3}s"
        rate = f'rate(clgap_ledger_seconds_total{{workload="planted",class=~"%s"}}[{window}])'
        (share,) = self.query(f"sum({rate % 'host'}) / sum({rate % '.+'})", at)
        self.assertAlmostEqual(share, own["host_ns"] / own["loop_ns"], delta=0.05)
        print(f"host share {share:.4f} against {own['host_ns'] / own['loop_ns']:.4f}")
        self.assertTrue(self.query("instance_workload:clgap_overhead:ratio_rate5m", at))
        self.execute(["promtool", "check", "metrics"], {}, input=self.get("/metrics"))

        dashboard = json.loads((DEPLOY / "grafana/dashboard.json").read_text())
        queries = [it["expr"] for panel in dashboard["panels"] for it in panel["targets"]]
        queries += [
            it["query"].split("(")[1].split(",")[0] for it in dashboard["templating"]["list"][1:]
        ]
        self.assertGreater(len(queries), 10)
        for text in queries:
            filled = (
                text.replace("$__rate_interval", window)
                .replace("$instance", ".*")
                .replace("$workload", ".*")
            )
            values = self.query(filled, at - 1)
            self.assertTrue(values and all(value >= 0 for value in values), (text, values))

    def test_promtool_accepts_the_config_and_passes_the_rules_tests(self):
        self.execute(["promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml"], {})
        self.execute(
            ["promtool", "test", "rules", pathlib.Path(__file__).with_name("alerts_test.yml")], {}
        )
