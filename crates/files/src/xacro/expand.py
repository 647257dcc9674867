"""Expands one file with ROS's xacro.

The script is built into the program. It exchanges lines of JSON with `ros.rs` over its pipes.
"""

# ruff: noqa: E402
import sys

# `python -c` looks for modules in the working folder first, where a robot's own `xacro` folder may be.
sys.path[:] = [folder for folder in sys.path if folder]

import contextlib
import errno
import io
import json
import os
import resource
import signal
import types
from typing import Any, NoReturn

MAX_PROCESSOR_S = 10
MAX_MEMORY_BYTES = 1 << 30
MAX_URDF_BYTES = 8 << 20
MAX_PYTHON_FRAMES = 4000

# These warnings are about style, and common files give them.
STYLE_WARNINGS = ("redefining global symbol", "directly is deprecated")

PIPE = sys.stdout


def send(kind: str, **fields: object) -> None:
    """Sends one message, which `ros.rs` reads as a `PythonMessage`."""
    print(json.dumps({kind: fields}), file=PIPE, flush=True)


def receive() -> Any:
    """Returns the next message from `ros.rs`, or exits if it has closed the pipe."""
    line = sys.stdin.buffer.readline()
    if not line:
        os._exit(1)
    return json.loads(line)


def finish(kind: str, **fields: object) -> NoReturn:
    """Ends at once, since xacro would catch an exception, and freeing a large document takes time."""
    send(kind, **fields)
    os._exit(0)


def open_text(path: str) -> io.StringIO:
    """Stands in for `open` in xacro, so that `ros.rs` reads and records each file."""
    send("read", path=path.removeprefix("./"))
    answer = receive()
    if "Err" in answer:
        raise OSError(errno.ENOENT, answer["Err"], path)
    file = io.StringIO(answer["Ok"])
    file.name = path
    return file


def find_package(package: str) -> str:
    """Asks `ros.rs` for the folder of a package."""
    send("find", package=package, from_file=sys.modules["xacro"].filestack[-1])
    answer = receive()
    if "Err" in answer:
        raise sys.modules["xacro.substitution_args"].SubstitutionException(answer["Err"])
    return str(answer["Ok"])


def replace_ament_index() -> None:
    """Makes `$(find …)` ask us, so that it works with no ROS and in a workspace that has not been built."""
    index = types.ModuleType("ament_index_python")
    vars(index).update(get_package_share_directory=find_package, PackageNotFoundError=LookupError)
    sys.modules["ament_index_python"] = index
    sys.modules["ament_index_python.packages"] = index


class Arguments(dict[str, str]):
    """Remembers which names the file has declared or read."""

    def __init__(self, values: list[tuple[str, str]]) -> None:
        super().__init__(values)
        self.used: set[str] = set()

    def __contains__(self, name: object) -> bool:
        self.used.add(str(name))
        return super().__contains__(name)

    def __getitem__(self, name: str) -> str:
        self.used.add(name)
        return super().__getitem__(name)


def set_limits() -> None:
    """Bounds the time, memory and recursion that a file can use."""
    too_slow = f"takes longer to expand than the limit of {MAX_PROCESSOR_S} s"
    signal.signal(signal.SIGPROF, lambda *_: finish("failed", cause=too_slow))
    signal.setitimer(signal.ITIMER_PROF, MAX_PROCESSOR_S)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The second limit on time ends a computation that Python cannot interrupt.
    for kind, limit in [(resource.RLIMIT_AS, MAX_MEMORY_BYTES), (resource.RLIMIT_CPU, 2 * MAX_PROCESSOR_S)]:
        current, _ = resource.getrlimit(kind)
        if current == resource.RLIM_INFINITY or current > limit:
            resource.setrlimit(kind, (limit, limit))
    sys.setrecursionlimit(MAX_PYTHON_FRAMES)


def describe(error: Exception, xacro: Any) -> str:
    """Describes an error in one line, with the macro and the included file in which it arose."""
    cause = " ".join(str(error).split())[:500] or type(error).__name__
    if "maximum recursion depth" in cause:
        cause = "it nests too deep; does a macro call itself, or a file include itself, without end?"
    elif "unbound prefix" in cause:
        cause += '; the root element needs xmlns:xacro="http://www.ros.org/wiki/xacro"'
    if xacro.macrostack:
        cause = f"in macro '{xacro.macrostack[-1].body.getAttribute('name')}': {cause}"
    if len(xacro.filestack) > 1:
        cause = f"in {xacro.filestack[-1]}: {cause}"
    return cause


def main() -> None:
    request = receive()
    replace_ament_index()
    try:
        import xacro
        import xacro.substitution_args
    except ImportError as error:
        finish("not_installed", cause=str(error))
    xacro.open = open_text
    set_limits()
    arguments = Arguments(request["arguments"])
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            urdf = xacro.process_file(request["file"], mappings=arguments).documentElement.toxml()
    except Exception as error:
        finish("failed", cause=describe(error, xacro))
    if len(urdf) > MAX_URDF_BYTES:
        finish("failed", cause=f"expands past the limit of {MAX_URDF_BYTES >> 20} MiB")
    lines = dict.fromkeys(printed.getvalue().splitlines())
    warnings = [line.split(": ", 1)[1] for line in lines if line.startswith(("warning: ", "error: "))]
    warnings = [warning for warning in warnings if not any(words in warning for words in STYLE_WARNINGS)]
    finish("expanded", urdf=urdf, warnings=warnings, used_arguments=sorted(arguments.used))


main()
