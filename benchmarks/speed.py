"""Every speed benchmark in turn: `make bench`. Each prints ratios that it measured side by side.

python -m benchmarks.speed [NAME...]
"""

import os
import subprocess
import sys
from pathlib import Path

BENCHMARKS = ("ranking", "app", "webhook", "commands", "audit", "testlinks", "dashboard", "text")
CORPORA = Path(__file__).parents[2] / "shared" / "corpora"


def main() -> None:
    if not CORPORA.is_dir():
        sys.exit("The benchmarks read the corpora in ../shared/corpora, which is absent.")
    environment = {
        name: value
        for name, value in os.environ.items()
        # Not the operator's storage or services; and with bytecode, as an installed package has.
        if not name.startswith("TRACEBRIDGE_") and name != "PYTHONDONTWRITEBYTECODE"
    }
    environment |= {"OMP_NUM_THREADS": "1", "TRACEBRIDGE_GITHUB_API_URL": "http://127.0.0.1:9"}
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n== {name}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], env=environment, check=True)


if __name__ == "__main__":
    main()
