"""The dashboard in headless Chromium. WEIR_SCREENSHOTS names a folder for pictures of it."""

import os
import shutil
import time
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import sample_fleet
from rig import HOSTILE, Case, Weir, eventually, node

WIDTHS = {"desk": (1280, 860), "phone": (390, 844)}


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "--headless=new",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--no-first-run",
        "--no-proxy-server",
        # Nothing but this machine has an address, so whatever works here needs no network.
        "--host-resolver-rules=MAP other.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Dashboard(Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def start(self, **settings) -> Weir:
        weir = super().start(**settings)
        self.addCleanup(self.browser.get, "about:blank")
        self.browser.get_log("browser")
        self.resize("desk")
        return weir

    def resize(self, width):
        metrics = dict(zip(("width", "height"), WIDTHS[width], strict=True))
        self.browser.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            {**metrics, "deviceScaleFactor": 1, "mobile": False},
        )

    def text(self, selector="body"):
        return self.browser.execute_script(
            "return document.querySelector(arguments[0])?.innerText ?? ''", selector
        )

    def sees(self, words, selector="body"):
        try:
            eventually(lambda: words in self.text(selector))
        except AssertionError:
            self.fail(f"'{words}' is not in {selector}:\n{self.text()}")

    def click(self, words):
        def attempt():
            try:
                links = self.browser.find_elements(By.PARTIAL_LINK_TEXT, words)
                return links and not links[0].click()
            except StaleElementReferenceException:
                return False

        eventually(attempt, f"a link '{words}'")

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def focused(self):
        return self.browser.switch_to.active_element

    def has_no_errors(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def plotted(self, label):
        return self.browser.execute_script(
            "return Chart.getChart(document.querySelector('canvas')).data.datasets"
            ".find((line) => line.label === arguments[0]).data.map(({y}) => y)",
            label,
        )

    def test_one_click_finds_why_a_job_waits(self):
        weir = self.start().ready()
        weir.post(node=node("n1", 4))
        weir.post(node=node("n2", 2))
        weir.run_job(job="first", resources={"gpu": 3})
        weir.post(submit={"job": "big", "resources": {"gpu": 4}})
        self.browser.get(weir.url)
        self.click("big")
        self.sees("NO_FIT needs 4 gpu on one node", ".reason")
        self.sees("0 of 2 nodes could take its next task")
        self.sees("it has 1 free")

        shared = self.browser.current_url
        self.browser.get("about:blank")
        self.browser.get(shared)
        self.sees("NO_FIT", ".reason")
        place = weir.post(finish={"job": "first"}) and weir.get(
            "/v1/decisions", job="big", kind="place"
        )
        weir.post(ack={"decision": place["items"][0]["id"]})
        self.sees("big RUNNING", "h1")
        self.has_no_errors()

    def test_a_link_congests_and_a_task_migrates_off_it(self):
        weir = self.start(**sample_fleet.SETTINGS).ready()
        sample_fleet.build(weir)
        source = weir.get("/v1/jobs/transcode")["places"][0]["place"]["node"]
        reading = {"name": "eth0", "used_bps": 62e9, "delay_ms": 0.2}
        self.addCleanup(
            weir.keep_sending(lambda: [{"sample": {"node": source, "links": [reading]}}])
        )

        self.browser.get(f"{weir.url}/#/links/eth0?node={source}")
        self.sees("eth0 OK", "h1")
        eventually(lambda: 60e9 < (self.plotted("Traffic") or [0])[-1] < 63e9, "the calm reading")
        for gigabits in range(64, 100, 2):
            reading["used_bps"] = gigabits * 1e9
            time.sleep(0.4)
        reading["delay_ms"] = 9
        self.sees("eth0 CONGESTED", "h1")
        eventually(lambda: self.plotted("Traffic")[-1] > 90e9, "the congestion in the chart")
        pairs = zip(self.plotted("Forecast"), self.plotted("Traffic"), strict=True)
        self.assertTrue(any(now and soon > now + 2e9 for soon, now in pairs))

        self.click("Migrations")
        self.sees("transcode")
        migration = weir.get("/v1/migrations")["items"][0]["id"]
        self.click(migration)
        for step in ("PRECOPY", "SYNC", "DUAL_WRITE", "CUTOVER", "RELEASE"):
            self.sees(step, "tbody tr:last-child")
            self.sees("MOVING", "h1")
            latest = weir.get(f"/v1/migrations/{migration}")["steps"][-1]
            weir.post(ack={"decision": latest["decision"]})
        self.sees("DONE", "h1")
        self.sees(f"eth0 of {source}", ".reason")
        self.click("Why there?")
        self.sees(f"migrate task 0 from {source}", "pre")
        self.visit_every_view(weir, source, migration)
        self.has_no_errors()

    def visit_every_view(self, weir, source, migration):
        weir.post(drain={"node": "c10"})
        sample_fleet.lend(weir)
        views = {
            "fleet": ("", "Worst links"),
            "queue": ("jobs", "OVER_LIMIT"),
            "job": ("jobs/export", "What the nodes say now"),
            "links": ("links", "CONGESTED"),
            "link": (f"links/eth0?node={source}", "Tasks on it"),
            "nodes": ("nodes", "DRAINED"),
            "node": (f"nodes/{source}", "gpu7"),
            "matrix": ("matrix", "congested"),
            "pools": ("pools", "/research/vision"),
            "migrations": ("migrations", "DONE"),
            "migration": (f"migrations/{migration}", "DUAL_WRITE"),
            "decisions": ("decisions", "CUTOVER"),
            "decision": (f"decisions/{migration}", "Readings of links"),
            "lending": ("lending", "cloud-1"),
            "forecast": ("lending/edge1", "The owner's use of gpu"),
        }
        for width in WIDTHS:
            self.resize(width)
            for name, (address, words) in views.items():
                self.browser.get(f"{weir.url}/#/{address}")
                self.sees(words, "main")
                wide = "return document.documentElement.scrollWidth > innerWidth"
                self.assertFalse(self.browser.execute_script(wide), f"{name} at {width} width")
                if folder := os.environ.get("WEIR_SCREENSHOTS"):
                    self.browser.save_screenshot(str(Path(folder) / f"{name}-{width}.png"))

    def test_a_forecast_stands_beside_its_outcome(self):
        weir = self.start(**sample_fleet.SETTINGS).ready()
        sample_fleet.lend(weir)
        self.browser.get(weir.url)
        self.click("Lending")
        self.sees("spare", "tbody")
        self.click("forecast")
        self.sees("The owner's use of gpu")
        outcomes = [one for one in self.plotted("Outcome") if one is not None]
        self.assertEqual((round(min(outcomes)), round(max(outcomes))), (2, 4))
        for line in ("Forecast, 15 minutes before", "95% bound"):
            self.assertGreater(len([one for one in self.plotted(line) if one]), 100)
        self.browser.back()
        self.click("web")
        self.sees("Forecasts for web", "h1")
        self.has_no_errors()

    def test_the_keyboard_alone_is_enough(self):
        weir = self.start().ready()
        for name in ("n1", "n2", "n10"):
            weir.post(node=node(name))
        weir.post(submit={"job": "alpha", "resources": {"gpu": 2}})
        weir.post(submit={"job": "beta", "resources": {"gpu": 2}})
        self.browser.get(weir.url)
        self.sees("Worst links")
        eventually(lambda: self.press(Keys.TAB) or self.focused().tag_name == "canvas")
        self.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT)
        self.sees("n10: READY", ".readout")
        self.press(Keys.ENTER)
        self.sees("n10 READY", "h1")

        self.press("2")
        self.sees("alpha", "tbody")
        self.press("/")
        self.press("ET")
        eventually(lambda: "alpha" not in self.text("tbody"))
        self.assertTrue(self.browser.current_url.endswith("#/jobs?search=ET"))
        eventually(lambda: self.press(Keys.TAB) or self.focused().text == "beta")
        weir.post(submit={"job": "zeta", "resources": {"gpu": 2}})
        self.sees("zeta", "tbody")
        self.press(Keys.ENTER)  # The update has left the focus where it was.
        self.sees("beta WAITING", "h1")
        self.has_no_errors()

    def test_a_hostile_name_stays_text(self):
        weir = self.start().ready()
        weir.post(node=node(HOSTILE, labels={HOSTILE: HOSTILE}))
        weir.run_job(job=HOSTILE, run=HOSTILE, resources={"gpu": 1, "bandwidth": "1G"})
        self.browser.get(weir.url)
        for view in ("Links", "Nodes", "Matrix", "Decisions", "Queue"):
            self.click(view)
            self.sees("matrix" if view == "Matrix" else view, "h1")
            self.sees(HOSTILE, "main")
            self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, "main img"), [])
        self.click("=1+1")
        self.sees(f"{HOSTILE}/{HOSTILE} RUNNING", "h1")
        self.assertIsNone(self.browser.execute_script("return window.hit"))
        self.has_no_errors()

    def test_an_address_that_names_nothing_says_so(self):
        self.browser.get(f"{self.start().ready().url}/#/jobs/100%")
        self.sees("there is no job '100%'")

    def test_it_asks_for_a_token(self):
        secret = "a-secret-for-a-reader"
        tokens = [{"name": "reader", "role": "read", "secret": secret}]
        weir = self.start(http={"tokens": tokens}).ready()
        self.browser.get(f"{weir.url}/#/pools")
        self.sees("Sign in")
        self.press("wrong", Keys.ENTER)
        self.sees("That token is not known")
        self.press(secret, Keys.ENTER)
        self.sees("All pools")
        self.sees("token reader")
        self.assertEqual(self.browser.get_cookies(), [])
        self.assertNotIn(secret, self.browser.current_url)

    def test_a_standby_points_to_the_owner(self):
        owner = self.start().ready()
        owner.post(node=node("n1"))
        standby = self.start(name="standby")
        self.browser.get(f"{standby.url}/#/nodes/n1")
        self.click(owner.url)
        self.sees("n1 READY", "h1")

    def test_a_page_of_another_site_cannot_act(self):
        weir = self.start().ready()
        weir.post(node=node("n1"))
        attempts = """
            const [url, done] = arguments;
            const body = JSON.stringify({drain: {node: "n1"}});
            const json = {"Content-Type": "application/json"};
            Promise.allSettled([
                fetch(`${url}/v1/events`, {method: "POST", mode: "no-cors", body}),
                fetch(`${url}/v1/events`, {method: "POST", headers: json, body}),
                fetch(`${url}/v1/nodes`),
                fetch("/v1/events", {method: "POST", headers: json, body}),
            ]).then((all) => done(all.map(({value}) => value?.status ?? "failed")));"""
        # A site whose name now leads to this Weir. Its own policy must not do the guard's work.
        self.browser.execute_cdp_cmd("Page.setBypassCSP", {"enabled": True})
        self.addCleanup(self.browser.execute_cdp_cmd, "Page.setBypassCSP", {"enabled": False})
        self.browser.get(f"http://other.test:{weir.port}/healthz")
        outcomes = self.browser.execute_async_script(attempts, weir.url)
        self.assertEqual(outcomes[1:], ["failed", "failed", 403])
        self.assertIn('code="403",route="/v1/events"} 3', weir.get("/metrics"))
        self.assertEqual(weir.get("/v1/nodes/n1")["state"], "READY")
