"""Times LiteBot on real servers, checks every reply, and prints Markdown. It needs Linux.

Run `make bench ARGS="versus --server uvicorn"`. A timing is the median of three passes, which alternate with
those of what stands beside it. CPU is the server's, for each turn or request.
"""

import argparse
import os
import resource
import subprocess
import sys
import traceback
from contextlib import nullcontext

import uvloop

from benchmarks.bench import open_bench
from benchmarks.cases import capacity, features, growth, models, versus
from benchmarks.table import HEAD, Row, machine
from tests.support.services import fresh_database

CASES = {
    case.__name__: case
    for case in (
        versus.versus,
        *(features.interfaces, features.callers, features.features, features.steps, features.flows),
        *(models.first_token, models.streams),
        *(growth.sessions, growth.bots, growth.million),
        *(capacity.startup, capacity.sockets, capacity.timers, capacity.soak),
    )
}
# Modules that print a report of their own, with their arguments under --quick.
REPORTS = {
    "replay": ["--conversations=10"],
    "knowledge": ["1000"],
    "full_database": ["--turns=20000"],
    "chaos": ["--kills=4"],
}
ON_REQUEST = ("million", "soak", "knowledge", "full_database", "chaos")


def read_options() -> argparse.Namespace:
    usual = [name for name in (*CASES, *REPORTS) if name not in ON_REQUEST]
    names = f"by default {', '.join(usual)}; also {', '.join(ON_REQUEST)}"
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("cases", nargs="*", default=usual, metavar="CASE", help=names)
    parser.add_argument("--server", choices=["daphne", "uvicorn"], default="daphne")
    parser.add_argument("--database-url", default="", help="a PostgreSQL on which it may create databases")
    parser.add_argument("--minutes", type=int, default=10, help="of the soak")
    parser.add_argument("--quick", action="store_true", help="only shows that the cases work")
    options = parser.parse_args()
    if unknown := set(options.cases) - {*CASES, *REPORTS}:
        parser.error(f"no case is called {unknown.pop()}. They are: {names}")
    return options


async def run_case(name: str, options: argparse.Namespace) -> bool:
    try:
        async with open_bench(options) as bench:
            async for row in CASES[name](bench):
                print(row, flush=True)
    except Exception:
        traceback.print_exc()
        print(Row(name, "**failed**"), flush=True)
        return False
    return True


def run_report(name: str, options: argparse.Namespace) -> bool:
    print(f"\n`{name}`:\n\n```text", flush=True)
    command = [sys.executable, "-m", f"benchmarks.{name}", *(REPORTS[name] if options.quick else [])]
    with fresh_database(options.database_url) if options.database_url else nullcontext("") as url:
        status = subprocess.call(command, env=os.environ | {"DATABASE_URL": url})
    print("```")
    return status == 0


def main() -> None:
    options = read_options()
    os.environ["DATABASE_URL"] = options.database_url
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    setting = f"{options.server.title()} and {'PostgreSQL' if options.database_url else 'SQLite'}"
    print(f"{setting}, on the same machine as the callers: {machine()}.")
    if cases := [name for name in options.cases if name in CASES]:
        print(f"\n{HEAD}", flush=True)
    worked = [uvloop.run(run_case(name, options)) for name in cases]
    worked += [run_report(name, options) for name in options.cases if name in REPORTS]
    sys.exit(not all(worked))


if __name__ == "__main__":
    main()
