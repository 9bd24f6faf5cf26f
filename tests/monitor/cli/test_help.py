import subprocess
import sys

LIST_MODULES = """
import sys
from monitor.cli import main
main(["--help"], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""


def test_help_loads_none_of_the_slow_libraries():
    result = subprocess.run([sys.executable, "-c", LIST_MODULES], capture_output=True, text=True, check=True)
    assert "findings" in result.stdout
    assert not {"sqlalchemy", "pydantic", "requests", "numpy", "pages.page"} & set(result.stderr.split())
