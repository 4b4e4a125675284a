"""The daemon's page in a browser."""

from browser import Browsing
from recording import EMPTY, PLANTED
from watching import WatchingCase, until

NASTY = "<img src=x onerror=alert(1)></script>"


class LivePage(Browsing, WatchingCase):
    def rows(self, title):
        script = "[it.closest('section').firstChild.textContent,"
        script += " [...it.cells].map((cell) => cell.textContent)]"
        return [cells for section, cells in self.each("tbody tr", script) if section == title]

    def test_jobs_come_hang_and_end_without_a_reload_and_open_into_their_reports(self):
        self.start_daemon()
        self.visit(self.url)
        self.assertIn("No job is running", self.each("main", "it.textContent")[0])
        self.browser.execute_script("window.sameDocument = true")

        job = self.start_job(options=["--name", NASTY])
        until(lambda: [row[1] for row in self.rows("Running") if row[3] != "-"] == [NASTY])
        self.assertEqual(self.each("img", "1"), [])
        self.assertTrue(self.each("figure.running .ink-host", "1"))
        job.stdin.write(b"h")
        until(lambda: self.rows("Running")[0][-1].startswith("in clFinish for"))

        for name in ("b", "a", "c"):
            self.run_job(PLANTED, *EMPTY, "host_us=500", options=["--name", name])
        until(lambda: len(self.rows("Ended")) == 3)
        self.assertIn("host-work", self.rows("Ended")[0][-1])
        self.each("section:last-child th:nth-child(2) button", "it.click()")
        self.end_job(job)
        until(lambda: [row[1] for row in self.rows("Ended")] == [NASTY, "a", "b", "c"])
        self.assertTrue(self.browser.execute_script("return window.sameDocument"))

        self.each("a[href='jobs/2']", "it.click()")
        until(lambda: self.each("figure.timelines canvas", "1"))
        ledger = self.stored({"id": 2})["runs"][0]["ledger"]
        self.assertEqual(
            self.each("figure.ledger .segment.ink-host", "+it.dataset.value"), [ledger["host_ns"]]
        )

    def test_it_says_when_the_daemon_has_gone(self):
        self.start_daemon()
        self.visit(self.url, width=360)
        self.stop_daemon()
        until(lambda: "has not answered" in self.find("header").text)
        self.visit("about:blank")
        for entry in self.browser.get_log("browser"):
            self.assertEqual(entry["source"], "network")
