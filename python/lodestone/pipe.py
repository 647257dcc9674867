"""The process that `lodestone run` and `lodestone sweep` start for `--controller`.

`crates/guest/src/process.rs` is the other end, and describes the frames.
"""

import contextlib
import os
import signal
import sys

from ._core import Tick
from ._files_read import FilesRead
from .controller import ControllerHost, describe, load

# The first byte of a frame says what it holds.
ANSWER = b"\0"
ERROR = b"\1"
FILE_READ = b"\2"


def serve(name: str) -> None:
    """Answer the ticks on standard input with the controller `FILE.py:CLASS`, until that input ends."""
    # The simulator has the same Ctrl-C, and ends its run in order. A second one ends a controller that hangs.
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, signal.SIG_DFL))
    # The simulator sends this if it cannot wait for a step to end. An orderly exit flushes the controller's files.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with open(os.dup(0), "rb") as ticks, open(os.dup(1), "wb") as replies:
        # What the controller prints or reads must not mix with the frames.
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        files_read = FilesRead(name.rpartition(":")[0])

        def reply(last_frame: bytes) -> None:
            notices = [FILE_READ + crc.to_bytes(4, "little") + os.fsencode(file) for file, crc in files_read.take()]
            for frame in (*notices, last_frame):
                replies.write(len(frame).to_bytes(4, "little") + frame)
            replies.flush()

        try:
            host = ControllerHost(load(name), "controller")
        except (Exception, SystemExit) as error:
            reply(ERROR + describe(error).encode(errors="replace"))
            return
        reply(ANSWER)
        while payload := ticks.read(int.from_bytes(ticks.read(4), "little")):
            try:
                frame = ANSWER + host.answer(Tick.decode(payload))
            except Exception as error:
                frame = ERROR + describe(error).encode(errors="replace")
            reply(frame)


if __name__ == "__main__":
    with contextlib.suppress(BrokenPipeError):
        serve(sys.argv[1])
