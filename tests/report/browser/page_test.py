"""What a reader does with a report page, in each browser. Name a class, `Chromium` or `Firefox`, for one alone."""
import json
import shutil
import tempfile
import unittest
from pathlib import Path

from browser import open_page, start_chromium, start_firefox
from selenium.webdriver import Chrome
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.color import Color

MARKUP = "</script><!--<img src=x onerror=alert(1)><b>&amp;"
GUTTER = 118  # these follow painter.js
ROW = 34
FIRST_ROW = 58  # of the first side, above its text
SECOND_SIDE = FIRST_ROW + ROW + 66  # where the first has one row
PIXEL = """
const [canvas, gutter, share, y] = arguments;
const copy = new OffscreenCanvas(1, 1).getContext("2d");  // reading the canvas itself logs a warning
copy.drawImage(canvas, -Math.round(gutter + share * (canvas.width - gutter)), -y);
const [r, g, b] = copy.getImageData(0, 0, 1, 1).data;
return `rgba(${r}, ${g}, ${b}, 1)`;
"""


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


def repeats(count: int = 10) -> str:
    """A repeat takes 12 ms on one stream. On two it takes 8, and 2 ms of c are exposed."""
    return json.dumps({
        "cluster": {"device": "h100-sxm"},
        "timing": {"estimator": "ideal", "contention": "none"},
        "schedule": {"policy": "roles", "sync_overhead": "0 ms"},
        "graph": {"inputs": {"x": {"shape": [8], "dtype": "bf16"}},
                  "ops": [{"name": "a", "op": "compute", "time": "1 ms", "inputs": ["x"]},
                          {"name": "c", "op": "comm", "time": "6 ms", "inputs": ["a"]},
                          {"name": "b", "op": "compute", "time": "4 ms", "inputs": ["a"]},
                          {"name": "d", "op": "compute", "time": "1 ms", "inputs": ["b", "c"]}],
                  "repeat": {"count": count, "carry": {"x": "d"}}}})


def late_transfer() -> str:
    """A chain of 300 operators of 1 ms with no layers. The one at 250 ms is a transfer."""
    return json.dumps({
        "cluster": {"device": "h100-sxm"},
        "timing": {"estimator": "ideal", "contention": "none"},
        "schedule": {"policy": "serial"},
        "graph": {"ops": [{"name": f"o{at}", "op": "comm" if at == 250 else "compute", "time": "1 ms"}
                          for at in range(300)]}})


def llama(workload: dict[str, object], **rest: object) -> str:
    return json.dumps({"cluster": {"device": "h100-sxm"}, "model": "llama-3.1-8b", "workload": workload,
                       "schedule": {"effort": "quick"}, **rest})


def four_stages(capacity: str = "10 GB", **parallel: object) -> str:
    """Equal stages with free transfers, and 4 micro-batches under GPipe. So a stage idles for 3/7 of the step."""
    device = {"extends": "h100-sxm", "memory": {"capacity": capacity},
              "interconnect": [{"bandwidth": "1000 TB/s", "latency": "0 us"}]}
    return json.dumps({
        "cluster": {"device": device}, "timing": {"estimator": "ideal", "contention": "none"},
        "model": {"layers": 8, "hidden": 1024, "heads": 8, "ffn": 4096, "vocab": 128},
        "workload": {"phase": "train", "batch": 4, "tokens": 16384},
        "parallel": {"pp": 4, "pipeline": "gpipe", **parallel}, "schedule": {"overlap": "none"}})


def swept(axes: dict[str, object]) -> str:
    return llama({"phase": "decode", "batch": 8, "context": 1024}, sweep=axes)


def colour(element: WebElement, name: str) -> str:
    return str(Color.from_string(element.value_of_css_property(name)).rgba)


class Chromium(unittest.TestCase):
    browser: WebDriver
    schemes = ["dark", "light"]

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = start_chromium()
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

    def hover(self, element: WebElement, x: int, y: int) -> str:
        """The tooltip's title. The pointer comes from beside the spot, as Firefox drops a move to where it is."""
        actions = ActionChains(self.browser, duration=0).move_to_element_with_offset(element, x, y + 2)
        actions.move_to_element_with_offset(element, x, y).perform()
        return self.find(".tooltip strong").text

    def point_at(self, share: float, y: int) -> str:
        """The name of the operator `y` pixels down the timeline."""
        canvas = self.find(".timeline")
        self.next_frame()
        x = GUTTER + share * (canvas.size["width"] - GUTTER) - canvas.size["width"] / 2
        return self.hover(canvas, round(x), y - canvas.size["height"] // 2)

    def facts(self) -> dict[str, str]:
        return dict(zip(self.texts(".tooltip dt"), self.texts(".tooltip dd")))

    def type_in(self, name: str, text: str) -> None:
        field = self.find(f"[name={name}]")
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(text, Keys.ENTER)

    def layer(self) -> str:
        return str(self.find("[name=layer]").get_property("value"))

    def colour_at(self, share: float, y: int) -> str:
        self.next_frame()
        return str(self.browser.execute_script(PIXEL, self.find(".timeline"), GUTTER, share, y))

    def colours_of_keys(self, name: str) -> list[str]:
        swatches = self.browser.find_elements("xpath", f"//*[@class='legend']/span[.='{name}']/i")
        return [colour(each, "color") for each in swatches]

    def use_scheme(self, scheme: str) -> None:
        assert isinstance(self.browser, Chrome)
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                     {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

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
        facts = self.facts()
        self.assertEqual(self.find(".tooltip strong").text, "c")
        self.assertEqual(facts["Time"], "8 ms, from 7.00 ms")
        self.assertEqual(facts["Exposed"], "5 ms")
        self.assertEqual(facts["Waited for"], "a, on compute0")
        self.assertEqual(facts["Critical path"], "yes")
        self.point_at_last_row(0.1).perform()
        self.assertFalse(self.find(".tooltip").is_displayed())

    def test_a_layer_starts_at_one_place_on_both_sides(self) -> None:
        open_page(self.browser, "compare", "-", scenario=repeats())
        self.assertEqual(self.texts(".layers label"), ["Go to repeat"])
        self.type_in("layer", "5")
        self.assertEqual(self.in_view(), "Showing 15 ms from 59.06 ms and 39.06 ms")
        for y, start in ((FIRST_ROW, 60), (SECOND_SIDE, 40)):
            self.assertEqual(self.point_at(0.055, y), "r4.d")
            self.assertEqual(self.point_at(0.07, y), "r5.a")
            self.assertEqual(self.facts()["Time"], f"1 ms, from {start}.00 ms")
        self.find(".timeline").send_keys("0")
        self.assertEqual((self.in_view(), self.layer()), ("Showing 120 ms from 0", ""))

    def test_keys_go_from_layer_to_layer(self) -> None:
        open_page(self.browser, "compare", "-", scenario=repeats())
        for beyond in ("99", "10"):
            self.type_in("layer", beyond)
            self.assertEqual(self.layer(), "9")
        self.find("[name=layer]").send_keys(Keys.ARROW_DOWN)
        self.assertEqual(self.in_view(), "Showing 15 ms from 95.06 ms and 63.06 ms")
        for keys, layer in (("[[", "6"), ("n", "7"), ("]]]]", "9")):
            self.find(".timeline").send_keys(keys)
            self.assertEqual(self.layer(), layer)

    def test_the_sides_stay_lined_up_as_the_view_moves(self) -> None:
        open_page(self.browser, "compare", "-", scenario=repeats())
        self.type_in("layer", "1")
        self.find(".timeline").send_keys(Keys.ARROW_RIGHT * 8)
        self.assertEqual((self.in_view(), self.layer()), ("Showing 15 ms from 35.06 ms and 23.06 ms", "3"))
        # The middle of the strip is at about 66 ms, which is in repeat 5 above and in repeat 8 below.
        strip = self.find(".overview canvas")
        for y, layer in ((-9, "5"), (9, "8")):
            ActionChains(self.browser, duration=0).move_to_element_with_offset(strip, GUTTER, y).click().perform()
            self.assertEqual(self.layer(), layer)

    def test_a_double_click_finds_an_operator_on_a_shifted_side(self) -> None:
        open_page(self.browser, "compare", "-", scenario=repeats())
        self.type_in("layer", "5")
        self.assertEqual(self.point_at(0.3, SECOND_SIDE + ROW), "r5.c")
        ActionChains(self.browser).double_click().perform()
        self.assertEqual(self.in_view(), "Showing 12 ms from 58 ms and 38 ms")

    def test_training_has_micro_batches_passes_and_stages(self) -> None:
        training = llama({"phase": "train", "batch": 4, "tokens": 2048}, parallel={"tp": 2, "pp": 2})
        open_page(self.browser, "run", "-", "--set", "software=pytorch", scenario=training)
        for layer, rank in (("3", "stage 0, rank 0"), ("20", "stage 1, rank 2")):
            self.type_in("layer", layer)
            self.type_in("microBatch", "2")
            self.assertTrue(self.find("[aria-label=Rank] :checked").text.startswith(rank))
            starts = []
            for key in (Keys.ARROW_UP, Keys.ARROW_DOWN):
                self.find(".layers select").send_keys(key)
                starts.append(self.in_view())
                self.assertRegex(self.point_at(0.08, FIRST_ROW + ROW), rf"^m2\.\D*{layer}\.")
            self.assertNotEqual(*starts)

    def point_at_stage(self, stage: int, share: float) -> str:
        row = self.browser.find_elements("css selector", ".gantt canvas")[stage]
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", row)
        self.next_frame()
        return self.hover(row, round((share - 0.5) * row.size["width"]), 0)

    def test_one_picture_has_every_stage_and_its_bubble(self) -> None:
        open_page(self.browser, "run", "-", scenario=four_stages())
        self.assertEqual(self.texts(".gantt > span")[1:], [f"stage {stage}, rank {stage}" for stage in range(4)])
        for bubble in self.texts(".gantt b"):
            self.assertAlmostEqual(float(bubble.split("(")[1].rstrip("%)")), 100 * 3 / 7, delta=1.5)
        # A forward pass takes about 1/22 of the step, and the last stage waits for three of them.
        self.assertEqual(self.point_at_stage(3, 0.07), "Bubble: the stage is idle")
        self.assertEqual(self.point_at_stage(0, 0.07), "Forward")
        self.assertEqual((self.facts()["On"], self.facts()["Micro-batch"]), ("stage 0, rank 0", "1"))
        self.assertEqual(self.point_at_stage(3, 0.5), "Backward")
        row = self.find(".gantt canvas")
        self.assertEqual([self.browser.execute_script(PIXEL, row, 0, 0.07, 2)], self.colours_of_keys("Forward"))
        self.assertEqual(self.browser.execute_script(PIXEL, row, 0, 0.4, 2), "rgba(0, 0, 0, 1)")  # left clear
        self.assertIn("repeating-linear-gradient", row.value_of_css_property("background-image"))
        self.assertFalse([text for text in self.texts("pre") if "F forward" in text])

    def test_a_comparison_has_a_pipeline_for_each_side(self) -> None:
        open_page(self.browser, "compare", "-", scenario=four_stages())
        self.assertEqual([text for text in self.texts("h2") if text.startswith("Pipeline")],
                         ["Pipeline: Single-stream", "Pipeline: Multi-stream"])
        self.assertEqual(*self.texts(".axis"))

    def test_each_stage_has_its_memory_and_names_its_ranks(self) -> None:
        open_page(self.browser, "run", "-", scenario=four_stages(tp=2, order=["pp", "tp", "cp", "dp"]))
        names = [f"stage {stage}, rank {stage}" for stage in range(4)]
        memory = self.browser.find_element("xpath", "//section[h2='Memory of each stage']")
        self.assertEqual([each.text for each in memory.find_elements("css selector", ".bars > span")], names)
        self.assertEqual(len(memory.find_elements("css selector", ".capacity")), 4)
        self.assertEqual(self.texts("[aria-label=Rank] option"), [f"{name} (stands for 2 ranks)" for name in names])
        self.assertRegex(" ".join(self.texts("h2")), r"Memory, on stage \d, rank \d Operators, on stage \d, rank")

    def test_without_layers_there_is_no_control(self) -> None:
        open_page(self.browser, "compare", "-", scenario=fork_and_join())
        self.assertEqual(self.texts(".layers"), [])

    def test_a_long_step_opens_on_communication(self) -> None:
        open_page(self.browser, "compare", "-", scenario=repeats(60))
        self.assertEqual(self.layer(), "30")
        open_page(self.browser, "run", "-", scenario=late_transfer())
        self.assertEqual(self.point_at(0.48, FIRST_ROW), "o250")

    def test_exposed_communication_has_one_colour(self) -> None:
        open_page(self.browser, "compare", "-", scenario=fork_and_join())
        exposed = "rgba(213, 94, 0, 1)"
        for scheme in self.schemes:
            self.use_scheme(scheme)
            self.assertEqual(self.colours_of_keys("Exposed communication"), [exposed] * 2)
            self.assertEqual(colour(self.find(".bar .exposed"), "background-color"), exposed)
            self.assertEqual(self.colour_at(0.6, FIRST_ROW), exposed)
            self.assertEqual(self.colour_at(0.6, SECOND_SIDE + ROW), exposed)
            self.assertEqual([self.colour_at(0.45, SECOND_SIDE + ROW)], self.colours_of_keys("Both at once"))
        with tempfile.TemporaryDirectory() as folder:
            open_page(self.browser, "compare", "-", "--svg", f"{folder}/step.svg", scenario=fork_and_join())
            self.assertIn(".exposed{fill:#d55e00}", Path(folder, "step.svg").read_text())

    def test_the_device_waits_for_launches_on_the_hosts_row(self) -> None:
        open_page(self.browser, "run", "-", scenario=llama({"phase": "decode", "batch": 1, "context": 128},
                                                           software="pytorch", parallel={"tp": 8}))
        self.assertEqual(len(self.colours_of_keys("Waiting for the host")), 2)
        self.assertRegex(self.point_at(0.5, FIRST_ROW), "^launch ")
        self.assertEqual(self.facts()["Kind"], "launch, on host")
        for percent in range(10, 90, 2):
            name = self.point_at(percent / 100, FIRST_ROW + ROW)
            if name and self.facts()["Waited for"] == f"launch {name}, on host":
                return
        self.fail("no kernel waited for its launch")

    def test_the_time_between_steps_is_the_hosts(self) -> None:
        open_page(self.browser, "run", "-", scenario=llama({"phase": "decode", "batch": 64, "context": 128},
                                                           software="vllm"))
        self.find(".timeline").send_keys("0")
        self.assertEqual(self.point_at(0.998, FIRST_ROW), "host")
        self.assertEqual(self.facts()["Kind"], "host, on host")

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
        for scheme in self.schemes:
            self.use_scheme(scheme)
            pictures |= {self.picture(), self.picture(".plot canvas")}
        self.assertEqual(len(pictures), 2 * len(self.schemes))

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

    def narrow_the_window(self) -> None:
        self.addCleanup(self.browser.set_window_size, 1366, 900)
        self.browser.set_window_size(800, 900)

    def test_a_sweep_of_maps_has_bars_and_flat_columns(self) -> None:
        self.narrow_the_window()
        devices = [{"extends": "h100-sxm", "description": "a name that fills a line " * 8 + capacity,
                    "memory": {"capacity": capacity}} for capacity in ("10 GB", "80 GB")]
        axes = {"cluster.device": devices, "parallel": [{"tp": 1}, {"tp": 2, "pp": 2}]}
        open_page(self.browser, "sweep", "-", scenario=swept(axes))
        for bar in self.browser.find_elements("css selector", ".bar div"):
            self.assertGreater(bar.size["width"], 100)
        self.assertLessEqual({"cluster.device.memory.capacity", "parallel.tp", "parallel.pp"}, set(self.texts("th")))
        self.assertNotIn("{", self.find("#answer").text + self.find("#sections").text)
        self.assertEqual((len(self.texts(".bar.best")), self.texts("tr.best td:first-child")), (1, ["best"]))
        unfit = self.find("tr.failed td")
        self.assertEqual(unfit.text, "does not fit")
        self.assertLess(unfit.rect["x"] + unfit.rect["width"], 800)

    def test_values_with_units_sort_by_size(self) -> None:
        capacities = ["900 GB", "1 TB", "20000 MB"]
        open_page(self.browser, "sweep", "-", scenario=swept({"cluster.device.memory.capacity": capacities}))
        self.find("[title='Sort by cluster.device.memory.capacity']").click()
        self.assertEqual(self.texts("td:nth-child(2)"), ["1 TB", "900 GB", "20000 MB"])
        self.assertEqual(self.texts("tr.best td:nth-child(2)"), ["900 GB"])

    def test_the_best_row_shows_in_a_long_table(self) -> None:
        open_page(self.browser, "sweep", "-", scenario=swept({"workload.batch": list(range(1, 25))}))
        self.assertEqual(self.texts("td:nth-child(2)")[-2:], ["15", "24"])


@unittest.skipUnless(shutil.which("geckodriver"), "geckodriver is not on PATH")
class Firefox(Chromium):
    log: Path
    schemes = ["light"]  # a driver cannot change it while a page is open

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.log = Path(folder.name, "log")
        cls.browser = start_firefox(cls.log)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        self.assertEqual([line for line in self.log.read_text().splitlines() if "JavaScript error: file:" in line], [])

    def use_scheme(self, scheme: str) -> None:
        pass


if __name__ == "__main__":
    unittest.main()
