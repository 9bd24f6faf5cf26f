"""Runs the timing benchmarks one after another, or those that are named: `make bench ONLY="crawl scale"`."""

import subprocess
import sys

TIMINGS = ("crawl", "hosts", "builds", "scale", "commands", "web", "drift", "segmentation", "inclusion", "latency")

for name in sys.argv[1:] or TIMINGS:
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
