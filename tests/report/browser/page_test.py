"""What a reader does with a report page."""
import json
import unittest

from browser import open_page, start_browser
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement

MARKUP = "</script><!--<img src=x onerror=alert(1)><b>&amp;"
GUTTER = 118  # as in painter.js


def fork_and_join(title: str = "fork and join", comm: str = "c") -> str:
    """On two streams: a 0-6 ms, b 6-10, c 7-15, d 16-18. Of c, 5 ms are exposed."""
    return json.dumps({
        "name": title,
        "cluster": {"device": "h100-sxm"},
        "timing": {"estimator": "ideal", "contention": "none"},
        "schedule": {"policy": "roles", "sync_overhead": "1 ms"},
        "graph": {"ops": [{"name": "a", "op": "compute", "time": "6 ms"},
                          {"name": "b", "op": "compute", "time": "4 ms", "inputs": ["a"]},
                          {"name": comm, "op": "comm", "time": "8 ms", "inputs": ["a"]},
                          {"name": "d", "op": "compute", "time": "2 ms", "inputs": [comm]}]}})


class PageTest(unittest.TestCase):
    browser: WebDriver

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def find(self, selector: str) -> WebElement:
        return self.browser.find_element("css selector", selector)

    def texts(self, selector: str) -> list[str]:
        return [each.text for each in self.browser.find_elements("css selector", selector)]

    def next_frame(self) -> None:
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def in_view(self) -> str:
        self.next_frame()
        return self.find("output").text

    def picture(self, canvas: str = ".timeline") -> str:
        self.next_frame()
        return str(self.browser.execute_script("return arguments[0].toDataURL()", self.find(canvas)))

    def point_at_last_row(self, share: float) -> ActionChains:
        canvas = self.find(".timeline")
        width, height = canvas.size["width"], canvas.size["height"]
        x = GUTTER + share * (width - GUTTER) - width / 2
        return ActionChains(self.browser, duration=0).move_to_element_with_offset(canvas, round(x), height // 2 - 25)

    def test_the_answer_comes_first(self) -> None:
        open_page(self.browser, "compare", "-", scenario=fork_and_join())
        self.assertIn("takes 18 ms, against 20 ms on one stream", self.find("#answer").text)

    def test_buttons_and_keys_move_the_view(self) -> None:
        open_page(self.browser, "compare", "-", scenario=fork_and_join())
        self.assertEqual(self.in_view(), "Showing 20 ms from 0")
        whole = self.picture()
        self.find("[title='Zoom in']").click()
        self.assertEqual(self.in_view(), "Showing 10 ms from 5 ms")
        self.assertNotEqual(self.picture(), whole)
        self.find(".timeline").send_keys(Keys.ARROW_RIGHT)
        self.assertEqual(self.in_view(), "Showing 10 ms from 7 ms")
        self.find(".timeline").send_keys("0")
        self.assertEqual(self.picture(), whole)

    def test_the_mouse_moves_the_view(self) -> None:
        open_page(self.browser, "compare", "-", scenario=fork_and_join())
        self.point_at_last_row(0.5).double_click().perform()
        self.assertEqual(self.in_view(), "Showing 16 ms from 3 ms")
        self.point_at_last_row(0.5).click_and_hold().move_by_offset(-300, 0).release().perform()
        self.assertEqual(self.in_view(), "Showing 16 ms from 4 ms")
        ActionChains(self.browser).scroll_from_origin(ScrollOrigin(self.find(".timeline"), 0, 0), 0, -300).perform()
        self.assertLess(float(self.in_view().split()[1]), 16)

    def test_a_tooltip_explains_an_operator(self) -> None:
        open_page(self.browser, "compare", "-", scenario=fork_and_join())
        self.point_at_last_row(0.5).perform()
        facts = dict(zip(self.texts(".tooltip dt"), self.texts(".tooltip dd")))
        self.assertEqual(self.find(".tooltip strong").text, "c")
        self.assertEqual(facts["Time"], "8 ms, from 7.00 ms")
        self.assertEqual(facts["Exposed"], "5 ms")
        self.assertEqual(facts["Waited for"], "a, on compute0")
        self.assertEqual(facts["Critical path"], "yes")
        self.point_at_last_row(0.1).perform()
        self.assertFalse(self.find(".tooltip").is_displayed())

    def test_markup_stays_text(self) -> None:
        open_page(self.browser, "compare", "-", scenario=fork_and_join(title=MARKUP, comm=MARKUP))
        self.point_at_last_row(0.5).perform()
        for selector in ("h1", ".tooltip strong", "td"):
            self.assertIn(MARKUP, self.texts(selector))
        self.assertEqual(self.browser.title, MARKUP)
        self.assertIn(MARKUP, self.find("#scenario").text)
        self.assertEqual(self.texts("img"), [])

    def test_a_table_sorts_by_number(self) -> None:
        open_page(self.browser, "run", "-", scenario=fork_and_join())
        for order in ("cabd", "dbac"):
            self.find("[title='Sort by Time']").click()
            self.assertEqual(self.texts("td:first-child")[:4], list(order))

    def test_another_rank_has_another_timeline(self) -> None:
        open_page(self.browser, "run", "scenarios/late-rank.yaml")
        first = self.picture()
        self.find("option:not(:checked)").click()
        self.assertNotEqual(self.picture(), first)

    def test_the_colours_follow_the_system(self) -> None:
        open_page(self.browser, "run", "scenarios/llama-decode.yaml")
        pictures = set()
        for scheme in ("dark", "light"):
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                         {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
            pictures |= {self.picture(), self.picture(".plot canvas")}
        self.assertEqual(len(pictures), 4)

    def test_each_kind_of_scenario_is_drawn_to_its_end(self) -> None:
        for name in ("qwen3-32b-prefill", "split-kv-decode", "fp8-cast-fusion", "llama-8b-fsdp"):
            with self.subTest(name):
                open_page(self.browser, "compare", f"scenarios/{name}.yaml", "--set", "schedule.effort=quick")
                self.assertIn("What was simulated", self.texts("h2"))

    def test_each_study_has_plots_and_a_table(self) -> None:
        for command, name in (("sweep", "decode-sweep"), ("plan", "plans/decode"), ("run", "llama-8b-serving")):
            with self.subTest(name):
                open_page(self.browser, command, f"scenarios/{name}.yaml")
                self.assertTrue(self.find(".plot canvas").is_displayed())
                self.assertTrue(self.find("td").is_displayed())


if __name__ == "__main__":
    unittest.main()
