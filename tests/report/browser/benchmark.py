"""Prints how quickly a page of 100,000 operators, and one at the limit of 400,000, opens and draws."""
import json
import statistics

from browser import open_page, start_chromium

# Zooms in and out near the whole step, where the most operators are in view, and times each frame.
FRAMES = """
const done = arguments[0], canvas = document.querySelector(".timeline"), times = [];
const press = (key) => canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));
const frame = () => {
  times.push(performance.now());
  press(times.length % 2 ? "0" : "+");
  if (times.length > 100) done(times.slice(1).map((time, at) => time - times[at]));
  else requestAnimationFrame(frame);
};
requestAnimationFrame(frame);
"""


def scenario_of(operators: int) -> str:
    """Four operators in each repeat, on each of two sides."""
    return json.dumps({
        "cluster": {"device": "h100-sxm"},
        "schedule": {"policy": "roles"},
        "graph": {"inputs": {"x": {"shape": [4096, 4096], "dtype": "bf16"}},
                  "ops": [{"name": "up", "op": "matmul", "inputs": ["x", "x"]},
                          {"name": "exchange", "op": "comm", "time": "150 us", "inputs": ["up"]},
                          {"name": "gate", "op": "silu", "inputs": ["up"]},
                          {"name": "y", "op": "add", "inputs": ["gate", "x"], "after": ["exchange"]}],
                  "outputs": ["y"],
                  "repeat": {"count": operators // 8, "carry": {"x": "y"}}}})


def main() -> None:
    with start_chromium() as browser:
        for operators in (100_000, 400_000):
            size = open_page(browser, "compare", "-", scenario=scenario_of(operators))
            opened = browser.execute_script("return performance.getEntriesByType('navigation')[0].loadEventStart")
            frames = browser.execute_async_script(FRAMES)
            print(f"{operators} operators: {size / 1e6:.1f} MB, opens in {opened:.0f} ms, "
                  f"a frame every {statistics.mean(frames):.0f} ms")


if __name__ == "__main__":
    main()
