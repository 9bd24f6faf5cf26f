"""The real daemon, as a process whose log a test reads."""

import os
import queue
import subprocess
import sys
import threading

PATIENCE = 60  # seconds; only a failing test waits this long


class DaemonProcess:
    def __init__(self, config, env=(), **options):
        command = [sys.executable, "-m", "monitor", "run", "--config", str(config)]
        self.process = subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=os.environ | dict(env), **options
        )
        self.log = []
        self._lines = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self.process.stderr:
            for line in self.process.stderr:
                self.log.append(line)
                self._lines.put(line)
        self._lines.put(None)

    def logs(self, text):
        """Waits for the next line that holds the text."""
        while (line := self._lines.get(timeout=PATIENCE)) is not None:
            if text in line:
                return line
        raise AssertionError(f"the daemon ended without logging {text!r}:\n{''.join(self.log)}")

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._reader.join(PATIENCE)
