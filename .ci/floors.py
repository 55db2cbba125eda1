"""Score a binary on the conformance suites, and fail if one passes fewer cases than floors.json says.

With --raise, the floors are first lifted to the scores, for every suite. They are never lowered.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path

FLOORS = Path(__file__).with_name("floors.json")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("score", help="the suites' score script")
    parser.add_argument("terrace", help="the binary under test")
    parser.add_argument("--raise", dest="lifts", action="store_true", help="lift the floors to the scores")
    args = parser.parse_args()

    floors: dict[str, int] = json.loads(FLOORS.read_text())
    command = [sys.executable, args.score, args.terrace, *([] if args.lifts else floors), "--json"]
    scores: dict[str, list[int]] = json.loads(subprocess.check_output(command))
    if args.lifts:
        lifted = {suite: max(passed, floors.get(suite, 0)) for suite, (passed, _) in scores.items()}
        floors = {suite: floor for suite, floor in lifted.items() if floor}
        FLOORS.write_text(json.dumps(floors, indent=2) + "\n")

    for suite, floor in floors.items():
        passed, total = scores[suite]
        verdict = f"  BELOW ITS FLOOR OF {floor}" if passed < floor else ""
        print(f"{suite:26}{passed:6} / {total:<6}{100 * passed / total:6.1f}%{verdict}")
    return int(any(scores[suite][0] < floor for suite, floor in floors.items()))


if __name__ == "__main__":
    sys.exit(main())
