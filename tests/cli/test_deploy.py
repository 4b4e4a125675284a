"""The files in deploy/, as far as they can be checked without a cluster."""

import json
import os
import subprocess
import unittest

import yaml

from harness import BUILD, CLGAP, POCL, ROOT, validator
from recording import EMPTY, PLANTED
from watching import WatchingCase, free_port, until

DEPLOY = ROOT / "deploy"
KUBERNETES = BUILD / "kubernetes/bin"


class Deploy(WatchingCase):
    def test_the_unit_is_valid_and_hardened(self):
        text = (DEPLOY / "systemd/clgap.service").read_text()
        unit = self.write("clgap.service", text.replace("/usr/local/bin/clgap", f'"{CLGAP}"'))
        self.assertEqual(self.execute(["systemd-analyze", "verify", unit], {}).stderr, "")
        self.execute(["systemd-analyze", "security", "--offline=true", "--threshold=20", unit], {})

    def test_the_example_jobs_variables_and_the_daemonsets_config_work_together(self):
        config = json.loads((DEPLOY / "kubernetes/base/daemon.json").read_text())
        validator("daemon").validate(config)
        self.assertEqual(config["schedule"], [])
        self.start_daemon(**{**config, "listen": "127.0.0.1:0"})

        _, job = yaml.safe_load_all((DEPLOY / "kubernetes/example-job.yaml").read_text())
        pod = job["spec"]["template"]["spec"]
        copy = [
            it.replace("/usr/local/lib", str(BUILD / "lib"))
            for it in pod["initContainers"][0]["command"]
        ]
        self.execute([*copy[:-1], "lib"], {})
        variables = {
            it["name"]: it.get("value", "from-the-api")
            .replace("/clgap/lib", "./lib")
            .replace("/clgap/spool", str(self.state / "spool"))
            for it in pod["containers"][0]["env"]
        }
        self.execute([PLANTED, *EMPTY], {**POCL, **variables})
        (status,) = self.wait_for(1, "ended")
        self.assertEqual(
            [status[key] for key in ("workload", "pod", "commands")],
            ["my-job", "from-the-api", 1200],
        )

    def test_the_slurm_script_leaves_a_report_when_srun_only_runs_its_program(self):
        self.write(
            "srun", '#!/bin/sh\nwhile [ "${1#--}" != "$1" ]; do shift; done\nexec "$@"\n'
        ).chmod(0o755)
        slurm = {
            "JOB_ID": f"test{os.getpid()}",
            "JOB_NAME": "night",
            "JOB_NUM_NODES": "1",
            "SUBMIT_DIR": str(self.folder),
        }
        driver = {**POCL, **{f"SLURM_{key}": value for key, value in slurm.items()}}
        driver["PATH"] = f"{self.folder}:{CLGAP.parent}:{os.environ['PATH']}"
        wait = 'until [ -e "$CLGAP_STATE/address" ]; do sleep 0.1; done; "$@"; exit 5'
        self.execute(
            ["bash", DEPLOY / "slurm/job.sbatch", "sh", "-c", wait, "sh", PLANTED, *EMPTY],
            driver,
            status=5,
        )
        (file,) = self.folder.glob("clgap-test*/*.json")
        job = self.checked(file.read_text())["job"]
        self.assertEqual(
            [job[key] for key in ("workload", "slurm_job", "state")],
            ["night", slurm["JOB_ID"], "ended"],
        )

    def start_api_server(self):
        """The words of a kubectl that talks to it."""
        store, peers, port = (f"127.0.0.1:{free_port()}" for _ in range(3))
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        urls = [
            f"--listen-client-urls=http://{store}",
            f"--advertise-client-urls=http://{store}",
            f"--listen-peer-urls=http://{peers}",
        ]
        self.start(
            [KUBERNETES / "etcd", "--data-dir=etcd", "--unsafe-no-fsync", *urls], {}, **quiet
        )
        self.execute(["openssl", "genrsa", "-out", "key.pem", "2048"], {})
        self.write("tokens.csv", "for-this-test,admin,1,system:masters\n")
        flags = f"""--etcd-servers=http://{store} --bind-address=127.0.0.1 --secure-port={port[10:]}
            --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=certs
            --token-auth-file=tokens.csv --service-account-issuer=https://127.0.0.1
            --service-account-key-file=key.pem --service-account-signing-key-file=key.pem"""
        self.start([KUBERNETES / "kube-apiserver", *flags.split()], {}, **quiet)
        kubectl = [KUBERNETES / "kubectl", f"--server=https://{port}", "--token=for-this-test"]
        kubectl += [
            f"--certificate-authority={self.folder}/certs/apiserver.crt",
            f"--cache-dir={self.folder}",
            "--kubeconfig=/dev/null",
        ]
        until(
            lambda: subprocess.run(
                [*kubectl, "get", "namespace/default"], check=False, **quiet
            ).returncode
            == 0,
            180,
        )
        return kubectl

    @unittest.skipUnless((KUBERNETES / "kubectl").exists(), "scripts/test needs micromamba for it")
    def test_the_manifests_pass_a_server_side_dry_run(self):
        kubectl = self.start_api_server()
        self.execute([*kubectl, "apply", "-f", DEPLOY / "kubernetes/base/namespace.yaml"], {})
        dry_run = [
            *kubectl,
            "apply",
            "--server-side",
            "--dry-run=server",
            "--validate=strict",
            "-o",
            "json",
        ]

        def pod_of(*source):
            items = json.loads(self.execute([*dry_run, *source], {}).stdout)["items"]
            return items[-1]["spec"]["template"]["spec"]

        for overlay, label in (
            ("base", "nvidia.com/gpu.present"),
            ("gke", "cloud.google.com/gke-accelerator"),
        ):
            pod = pod_of("-k", DEPLOY / "kubernetes" / overlay)
            self.assertIn(label, json.dumps(pod["affinity"]))
            self.assertEqual(pod["tolerations"][0]["key"], "nvidia.com/gpu")
            (daemon,) = pod["containers"]
            self.assertNotIn("nvidia.com/gpu", daemon["resources"]["limits"])
            self.assertIs(daemon["securityContext"]["privileged"], False)
        example = DEPLOY / "kubernetes/example-job.yaml"
        self.assertEqual(
            pod_of("-f", example)["containers"][0]["resources"]["limits"], {"nvidia.com/gpu": "1"}
        )
        wrong = self.write(
            "wrong.yaml", example.read_text().replace("name: spool\n", "name: other\n")
        )
        self.assertIn("spool", self.execute([*dry_run, "-f", wrong], {}, status=1).stderr)
