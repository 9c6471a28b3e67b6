"""The process of the `kbl` command: its settings, its start and its end."""

import gc
import os
import sys
from typing import NoReturn

from kbl.logic.errors import KblError
from kbl.shell.streams import prepare_streams


def main() -> NoReturn:
    if sys.getfilesystemencoding() == "ascii":  # Python could name no Chinese file, and would garble the arguments
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    prepare_streams()
    gc.set_threshold(100_000)  # facts hold no cycles, and rescanning them is slow
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # or NumPy's idle threads keep every other core spinning
    try:
        from kbl.shell import calling, dispatch, session  # only now, so that those settings speed up the imports too
    except KblError as error:  # a limit that the environment sets
        sys.exit(str(error))
    held = session.Session()
    try:
        status = dispatch.execute(sys.argv[1:], held)
    except BrokenPipeError:  # a reader such as `head` has seen enough
        status = calling.DONE
    except KeyboardInterrupt:
        status = calling.INTERRUPTED
    # All output has been flushed. Freeing millions of facts one by one could take longer than deriving them did.
    os._exit(status)
