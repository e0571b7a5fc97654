"""Runs the candidates in turn, and prints the median of each one's time and peak memory."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile

ENVIRONMENT = {**os.environ, "FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_LOG_ENABLED": "false"}
COUNT = "import json, sys; print(len(json.load(sys.stdin)['tools']))"


def measure(command: list[str], times_itself: bool) -> tuple[float, ...]:
    with TemporaryFile() as output, TemporaryFile() as messages:
        started = time.perf_counter()
        child = subprocess.Popen(command, stdout=output, stderr=messages, env=ENVIRONMENT)
        _, status, usage = os.wait4(child.pid, 0)
        whole = time.perf_counter() - started
        output.seek(0)
        messages.seek(0)
        if status:
            sys.exit(f"{command[0]} failed:\n{messages.read().decode()}")
        work = float(messages.read().split()[-1]) if times_itself else whole
        # A child starts with its parent's peak memory on record, so this process must never hold the output.
        tools = int(subprocess.check_output([sys.executable, "-c", COUNT], stdin=output))
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return tools, whole, work, usage.ru_utime + usage.ru_stime, peak / 1e6


def main(binary: str, document: str, rounds: str) -> None:
    ours = [binary, "--from", document, "--base-url", "http://127.0.0.1:9", "list", "--json"]
    candidates = {
        "standard-tool": ours,
        "standard-tool --check-output": [*ours, "--check-output"],
        "fastmcp": [sys.executable, str(Path(__file__).with_name("with_fastmcp.py")), document],
    }
    runs = [{name: measure(line, name == "fastmcp") for name, line in candidates.items()} for _ in range(int(rounds))]
    print(f"{'':28} {'tools':>6} {'seconds':>8} {'after start-up':>15} {'CPU seconds':>12} {'peak MB':>8}")
    for name in candidates:
        tools, whole, work, processor, peak = map(median, zip(*(run[name] for run in runs), strict=True))
        print(f"{name:28} {tools:6.0f} {whole:8.2f} {work:15.2f} {processor:12.2f} {peak:8.0f}")


main(*sys.argv[1:])
