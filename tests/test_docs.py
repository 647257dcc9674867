"""Runs each shell block of the README and the manual, line by line, in one folder for each page."""

import re
import shlex
import shutil
import sys

import pytest
from graph import PROGRAMS, ROOT, wait_until
from hosts import two_hosts
from test_launch import launched
from test_studies import can_run_slurm

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Commands that build, with the file that runs each, and words that are in that file.
RUN_ELSEWHERE = {
    "make test": (".ci/run", "make test"),
    "make ros": ("Makefile", "test: ros"),
    "make demo": ("tests/test_lockstep.py", "demo.py"),
    "make dist": ("tests/test_install.py", "scripts/dist"),
    "colcon build": ("tests/test_install.py", 'colcon(graph.folder, "build"'),
    "cargo install": ("tests/test_install.py", '"cargo", "install"'),
    "pip ": ("tests/module/test_package.py", '"pip", "wheel"'),
}
# These install peers or tools of their own, and take many minutes.
NOT_RUN = ("make bench", "scripts/bench", "cargo fuzz", "python3 examples/scara_studies.py map")
# Words that are added to make a command quick.
QUICKER = {
    r"lodestone up (?!.*--speed|.*realtime)": "--speed=10",
    r"ros2 launch lodestone sim(?!.*speed)": "speed:=10",
    r"python3 examples/train_policy": "30",
    r"lodestone sweep (iss_dock|soft_capture)": "--set=draws=12 --set=every=4",
}
# Each needs a shell of its own.
SIMULATIONS = r"lodestone up|ros2 launch lodestone sim|ros2 run lodestone dynamics"
# So does each of these, which prints something once it works.
COMPANIONS = {
    "lodestone view": "http://",
    "lodestone table": "following",
    "ros2 launch": "spawned",
    "ros2 topic echo": "name:",
    "ros2 run lodestone (recorder|emff|contact|mobility)": "",
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(block):
    lines = (re.sub(r"(^|\s)#.*", "", line).strip() for line in block.replace("\\\n", " ").splitlines())
    return [line for line in lines if line]


class Reader:
    def __init__(self, graph, host):
        self.graph, self.host, self.running, self.not_run = graph, host, [], []

    def type(self, line):
        for start, (file, words) in RUN_ELSEWHERE.items():
            if line.startswith(start):
                assert words in (ROOT / file).read_text()
                return
        line = " ".join([line, *(more for pattern, more in QUICKER.items() if re.match(pattern, line))])
        if line.startswith(NOT_RUN) or ("--slurm" in line and not can_run_slurm()):
            self.not_run.append(line)
        elif line.startswith("export "):
            self.graph.env |= dict([line.removeprefix("export ").split("=")])
        elif re.match(SIMULATIONS, line):
            self.end_simulation()
            self.leave_running(line, "running|waiting")
        elif re.match("|".join(COMPANIONS), line):
            self.leave_running(line, next(sign for pattern, sign in COMPANIONS.items() if re.match(pattern, line)))
        else:
            for process in self.start(line):
                assert process.wait() == 0, f"{line}\n{process.output()}"

    def start(self, line):
        """With no `ros2`, it starts what that would."""
        words = shlex.split(line)
        if "--slurm" in words:
            started = [[ROOT / "tests/with_slurm.sh", *words]]
        elif "train_policy" in line:
            # It stands for the Python that the page installs into, which has Gymnasium.
            started = [[sys.executable, *words[1:]]]
        elif words[0] != "ros2" or shutil.which("ros2"):
            started = [["sh", "-c", f"exec env {line}"]]
        elif words[1] == "launch":
            started = launched(words[3], **dict(own.split(":=") for own in words[4:]))
        elif words[1] == "run":
            started = [[PROGRAMS / words[3], *words[4:]]]
        elif words[1] == "topic":
            started = [["lodestone", *words[2:]]]
        else:
            started = []
            self.not_run.append(line)
        return [self.graph.start(*self.host, *own) for own in started]

    def leave_running(self, line, sign):
        first, *others = self.start(line)
        self.running += [first, *others]
        wait_until(lambda: re.search(sign, first.output()) or first.popen.poll() is not None, first.output)

    def end_simulation(self):
        """One that has a guest, or runs flat out, ends by itself."""
        for process in self.running:
            words = " ".join(process.popen.args)
            ends = "--speed max" in words or process.popen.poll() is not None
            assert (process.wait() if ends else process.press_ctrl_c()) == 0, f"{words}\n{process.output()}"
        self.running.clear()


@pytest.mark.timeout(600)
@pytest.mark.parametrize("page", [own for own in PAGES if blocks(own, "sh")], ids=lambda page: page.stem)
def test_the_commands_of_a_page_work(graph, page):
    for name in ("examples", "tests/reference"):
        shutil.copytree(ROOT / name, graph.folder / name)
    # What opens the graph to a subnet gets a host of its own.
    reader = Reader(graph, two_hosts(graph)[0] if "SUBNET" in page.read_text() else [])
    for block in blocks(page, "sh"):
        for line in commands(block):
            reader.type(line)
        reader.end_simulation()
    if reader.not_run:
        pytest.skip(f"NOT RUN, though the rest of {page.name} was: {'; '.join(reader.not_run)}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_link_and_each_path_that_a_page_names_exists(page):
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings], anchor
    for path in re.findall(r"`((?:crates|nodes|tests|examples|scripts|params|models|launch)/[\w./-]*)`", text):
        assert (ROOT / path).exists(), path


def test_the_readme_lists_every_page_and_the_manual_every_command(graph):
    readme, manual = (ROOT / "README.md").read_text(), (ROOT / "docs/commands.md").read_text()
    assert [own.name for own in PAGES[1:] if f"(docs/{own.name})" not in readme] == []
    names = re.findall(r"^  ([a-z]+)  ", graph.run("lodestone", "--help"), re.MULTILINE)
    assert len(names) > 20
    assert [name for name in names if name != "help" and not re.search(rf"`(lodestone )?{name}\b", manual)] == []
