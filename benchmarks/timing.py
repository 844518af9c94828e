"""What the timing scripts share."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median


def seconds(work: Callable[[], object], budget: float = 0.5) -> float:
    """The median time of as many runs as fit in the budget, and of at least one."""
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def run_r(script: str, *arguments: object) -> list[float]:
    """The numbers that an R script beside this file prints, on one thread."""
    command = ["Rscript", str(Path(__file__).with_name(script)), *map(str, arguments)]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, env=one_thread, capture_output=True, text=True, check=True)
    return [float(word) for word in done.stdout.split()]
