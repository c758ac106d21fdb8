"""Benchmarks and fitting. Each module runs as `python -m bench.NAME`."""

import sys
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("condor-kb"))
