"""With this folder on PYTHONPATH, a training process waits in the middle of its save for as long
as the file $BAYESREC_TEST_HOLD exists: its arrays are written, and its manifest is not."""

import os
import sys
import time
from pathlib import Path


def hold(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".partial/items.json"):
        while Path(os.environ["BAYESREC_TEST_HOLD"]).exists():
            time.sleep(0.02)


if "app.jobs.process" in sys.orig_argv:
    sys.addaudithook(hold)
