"""What the daemon refuses: on its port, in its spool, and beside itself."""

import base64
import contextlib
import json
import os
import random
import shutil
import socket
import stat
import unittest

from harness import BUILD, CLGAP
from recording import EMPTY, PLANTED, SCENARIOS
from watching import QUIET, WatchingCase, fetch, until

TOKEN = "0123456789abcdef-secret"
PRIVATE = ["/", "/api/v1/jobs", "/jobs/1", "/api/v1/jobs/1"]


class Http(WatchingCase):
    def status(self, path, **options):
        return fetch(self.url + path, **options)[0]

    def test_it_only_reads(self):
        self.start_daemon()
        for method in ("POST", "PUT", "DELETE"):
            self.assertEqual(self.status("/api/v1/jobs", method=method), 405)
        self.assertEqual(self.status("/metrics", method="HEAD"), 200)
        for path in ("/history.db", "/jobs/../token", "/jobs/1", "/jobs/-1", "/api/v1/jobs/x"):
            self.assertEqual(self.status(path), 404, path)
        self.assertEqual(self.status("/api/v1/jobs?limit=many"), 400)
        self.assertIn(self.status("/", headers={"X-Long": "x" * 20_000}), (413, 431))
        self.assertEqual(self.status("/", headers={"Host": "rebound.example"}), 403)

    def test_with_a_token_only_metrics_and_health_are_open(self):
        self.start_daemon(token_file=str(self.write("token", TOKEN + "\n")))
        basic = "Basic " + base64.b64encode(f"anyone:{TOKEN}".encode()).decode()
        for path in PRIVATE:
            for wrong in (
                {},
                {"Authorization": f"Bearer {TOKEN[:-1]}"},
                {"Authorization": f"Bearer {TOKEN * 2}"},
            ):
                self.assertEqual(self.status(path, headers=wrong), 401)
        for right in (f"Bearer {TOKEN}", basic):
            self.assertEqual(self.status("/", headers={"Authorization": right}), 200)
        self.assertEqual([self.status("/metrics"), self.status("/healthz")], [200, 200])
        self.assert_refused("top", "--state", self.state, naming=["CLGAP_TOKEN"])
        self.clgap("top", "--state", self.state, driver={"CLGAP_TOKEN": TOKEN})

    def test_beyond_loopback_it_makes_a_token(self):
        self.start_daemon(listen=":0")
        self.assertEqual({self.status(path) for path in PRIVATE}, {401})
        self.assertEqual(stat.S_IMODE((self.state / "token").stat().st_mode), 0o600)
        self.assertIn("No job is running", self.clgap("top", "--state", self.state).stdout)

    def test_connections_are_limited_in_number_and_in_time(self):
        self.start_daemon()
        with contextlib.ExitStack() as stack:
            connections = [
                stack.enter_context(socket.create_connection(("127.0.0.1", self.port), 30))
                for _ in range(65)
            ]
            self.assertEqual(connections.pop().recv(1), b"")

            def is_cut():
                try:
                    return connections[-1].send(b"G") == 0
                except OSError:
                    return True

            until(is_cut)
            self.assertEqual(connections[0].recv(1), b"")
        until(lambda: self.status("/healthz") == 200)

    def test_a_second_daemon_is_refused(self):
        self.start_daemon()
        self.assert_refused(
            "daemon", "--state", self.state, "--listen", "127.0.0.1:0", naming=["already running"]
        )
        self.assert_refused(
            "daemon", "--state", "other", "--listen", self.url, naming=["cannot listen"]
        )
        self.assertEqual(self.get("/healthz"), "ok\n")


class Spool(WatchingCase):
    def a_pool(self):
        """The bytes of a real one, which is taken out of the spool."""
        self.run_job(PLANTED, *EMPTY, "iterations=100")
        (pool,) = (self.state / "spool").iterdir()
        content = pool.read_bytes()
        pool.unlink()
        return content

    def plant(self, name, content, size=None):
        draft = self.state / "spool/draft"
        with open(draft, "wb") as file:
            file.write(content.rstrip(b"\0"))
            file.truncate(size or len(content))
        draft.rename(draft.with_name(name))

    def assert_still_works(self):
        until(lambda: not [it for it in (self.state / "spool").iterdir() if not it.is_dir()])
        self.run_job(PLANTED, *EMPTY, "iterations=7", options=["--name", "sound"])
        until(
            lambda: [
                it for it in self.jobs("ended") if (it["workload"], it["commands"]) == ("sound", 28)
            ]
        )
        self.stop_daemon()

    def test_it_follows_no_link_and_clears_away_what_is_no_pool(self):
        content = self.a_pool()
        outside = self.folder / "outside"
        outside.write_bytes(content)
        spool = self.state / "spool"
        (spool / "1.pool").symlink_to(outside)
        os.link(outside, spool / "2.pool")
        os.mkfifo(spool / "3.pool")
        (spool / "4.pool").mkdir()
        self.plant("5.pool", b"")
        self.plant("6.pool", content[:200_000])
        self.start_daemon()
        until(lambda: self.metrics()["refused_pools_total"] == 5)
        self.assertEqual(self.jobs(), [])
        self.assert_still_works()
        self.assertEqual(outside.read_bytes(), content)

    def test_no_content_of_a_pool_harms_it(self):
        content = self.a_pool()
        used = content.rstrip(b"\0")
        # The header, the first chunks' states, and the records.
        places = [*range(8, 900), *range(4096, 4600), *range(135_168, len(used))]
        chance = random.Random(2)
        self.start_daemon()
        for number in range(300):
            damaged = bytearray(used)
            for place in chance.sample(
                places[: chance.choice([1400, len(places)])], chance.choice([3, 30, 300])
            ):
                damaged[place] = chance.choice([0, 1, 0x7F, 0x80, 0xFF, chance.randrange(256)])
            self.plant(f"{number}.pool", bytes(damaged), len(content))
        self.execute(["promtool", "check", "metrics"], {}, input=self.get("/metrics"))

        def kept():
            listing = self.clgap("history", "--state", self.state, "--last", "400", "--json", "-")
            return [it for it in json.loads(listing.stdout)["jobs"] if it["state"] != "running"]

        # Which of the two befalls a pool depends on the times in it.
        until(lambda: len(kept()) + self.metrics()["refused_pools_total"] == 300)
        self.assertTrue(0 < len(kept()) < 300)
        self.assert_still_works()

    def test_a_pool_whose_chunks_stay_taken_is_analysed_and_ends(self):
        content = bytearray(self.a_pool())
        free_chunks = slice(192, 196)
        content[free_chunks] = bytes(4)
        self.plant("1.pool", bytes(content))
        self.start_daemon()
        self.assertEqual(self.wait_for(1, "ended")[0]["commands"], 400)

    def test_a_pool_that_shrinks_ends_only_its_own_job(self):
        self.start_daemon()
        job = self.start_job()
        job.stdin.write(b"s")
        (before,) = until(lambda: (it := self.jobs()) and it[0]["now"]["silent_ns"] > 1e9 and it)
        os.truncate(next((self.state / "spool").iterdir()), 0)
        self.assertEqual(self.wait_for(1, "cut")[0]["commands"], before["commands"])
        self.assert_still_works()

    @unittest.skipUnless(os.geteuid() == 0, "only root can act as two other users")
    def test_one_user_cannot_get_at_anothers_pool_or_files(self):
        self.folder.chmod(0o755)
        for part in (CLGAP, SCENARIOS):
            shutil.copy(part, self.folder)
        shutil.copytree(BUILD / "lib/clgap", self.folder / "lib", symlinks=True)
        self.start_daemon()

        def as_user(user):
            return ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]

        # Whoever could read a program's symbols here would get its function's name.
        (self.folder / "scenarios").chmod(0o711)
        recorder = {"CLGAP_SPOOL": str(self.state / "spool"), "LD_LIBRARY_PATH": "lib"}
        driver = {
            "OCL_ICD_VENDORS": "pocl.icd",
            **QUIET,
            **recorder,
            "POCL_CACHE_DIR": str(self.folder / "cache"),
        }
        (self.folder / "cache").mkdir()
        os.chown(self.folder / "cache", 4001, 4001)
        job = self.start(
            [*as_user(4001), "./scenarios", "paced", "100"], driver, stdin=-1, stdout=-1
        )
        self.assertEqual(job.stdout.readline(), b"ready\n")
        (pool,) = (self.state / "spool").iterdir()
        for attempt in (
            ["ls", pool.parent],
            ["cat", pool],
            ["truncate", "-s0", pool],
            ["rm", "-f", pool],
            ["mv", pool, pool.with_name("x")],
            ["cat", self.state / "history.db"],
        ):
            done = self.execute(
                [*as_user(4002), "sh", "-c", '! "$@"', "sh", *attempt], {"LC_ALL": "C"}
            )
            self.assertRegex(done.stderr, "Permission denied|not permitted")
        did = self.end_job(job)
        (status,) = self.wait_for(1, "ended")
        self.assertEqual((status["uid"], status["commands"]), (4001, did["commands"]))
        self.assertIsNone(self.stored(status)["runs"][0]["commands"][0]["site_detail"]["line"])
