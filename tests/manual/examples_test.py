"""Runs the commands and scenarios of the manual and of --help, and follows the manual's links."""
import json
import re
import shlex
import unittest
from pathlib import Path

from pages import PAGES, ROOT, Block, Page, quoted
from program import FLAGS, HELP, readers_folder, scenario_in, shell, shipped_scenarios

NAMES = ("streamsim", "build/streamsim", "scripts/run")


def commands_in(text: str) -> list[str]:
    return [line.strip() for line in text.replace("\\\n", " ").splitlines() if line.strip()]


class Examples(unittest.TestCase):
    def check_words(self, command: str) -> None:
        """All that can be told without running it: the scripts and scenarios are there, and take these flags."""
        words = shlex.split(command, comments=True)
        for place, word in enumerate(words):
            flags = {flag for flag in words[place + 1:] if flag.startswith("--")}
            if word.startswith(("scripts/", "scenarios/", "tests/")):
                self.assertTrue((ROOT / word).exists(), word)
            if word in NAMES and words[place + 1:] and words[place + 1] in FLAGS:
                self.assertLessEqual(flags, FLAGS[words[place + 1]] | {"--help"})
            elif word.startswith("scripts/") and word.endswith(".py"):
                self.assertLessEqual(flags, set(re.findall(r'"(--[\w-]+)"', (ROOT / word).read_text())))

    def run_commands(self, block: Block, folder: Path) -> str:
        """Returns what the last one printed. Those of other programs, which may need root or a GPU, are not run."""
        printed = ""
        for command in commands_in(block.text):
            if not re.search(r"\b(streamsim|scripts/|tests/)", command):
                continue
            with self.subTest(command=command):
                self.check_words(command)
                if block.is_run and command.split()[0] in NAMES:
                    done = shell(command, folder)
                    self.assertEqual(done.returncode, int("# status 1" in command), done.stderr)
                    printed = done.stdout
        return printed

    def run_scenario(self, block: Block, folder: Path) -> None:
        scenario = scenario_in(block)
        # A plan is slow, and the page's own command runs the shipped file.
        if "plan" in scenario:
            self.assertIn(scenario, [{key: value for key, value in shipped.items() if key != "name"}
                                     for shipped in shipped_scenarios().values()])
            return
        (folder / "example.json").write_text(json.dumps(scenario))
        done = shell(f"streamsim {'sweep' if 'sweep' in scenario else 'run'} example.json", folder)
        self.assertEqual(done.returncode, 0, done.stderr)

    def read_page(self, page: Page, folder: Path) -> None:
        printed = ""
        for block in page.blocks():
            if block.language == "text" and printed and not block.text.startswith("#"):
                self.assertIn(block.text, printed, "the output that is quoted after a command")
            printed = self.run_commands(block, folder) if block.language == "sh" else ""
            if block.language == "yaml" and block.is_run:
                self.run_scenario(block, folder)

    def test_pages(self) -> None:
        for page in PAGES:
            with self.subTest(page=page.name), readers_folder() as folder:
                self.read_page(page, folder)

    def test_help(self) -> None:
        for text in HELP.values():
            with readers_folder() as folder:
                self.run_commands(Block("sh", text.split("\nExamples\n")[1], is_run=True), folder)

    def test_commands_and_flags_are_listed(self) -> None:
        commands, flags, *_ = Page(ROOT / "docs/commands.md").tables()
        self.assertEqual({quoted(row[0])[0].split()[0] for row in commands.rows}, FLAGS.keys())
        self.assertEqual({(quoted(row[0])[0].split()[0], command) for row in flags.rows for command in quoted(row[1])},
                         {(flag, command) for command, names in FLAGS.items() for flag in names})


class Links(unittest.TestCase):
    def test_links_resolve(self) -> None:
        for page in PAGES:
            for link in page.links():
                if "://" in link:
                    continue
                with self.subTest(page=page.name, link=link):
                    file, _, anchor = link.partition("#")
                    target = (page.path.parent / file).resolve() if file else page.path
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, Page(target).anchors())

    def test_named_files_exist(self) -> None:
        for page in PAGES:
            for name in quoted(page.prose):
                if re.fullmatch(r"(scenarios|scripts|sim|tests|\.ci)/[a-z0-9_./-]*", name):
                    self.assertTrue((ROOT / name).exists(), f"{page.name} names {name}")

    def test_readme_lists_every_page(self) -> None:
        self.assertLessEqual({f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md")}, set(PAGES[0].links()))
