"""Times the subspace command against Python, whole process against whole process.

    python bench/command/run.py [--cases csv,npy] [--repeats 3] [--scratch DIR]

Run it with the Python to compare with, which needs numpy, pandas and scikit-learn.
It builds the command, makes a 200 MB CSV file and a 4 GB NPY file in a scratch
folder, prints a Markdown table and removes the files. It needs Linux or macOS,
5 GB of disk and, for Python's side of the NPY case, about 9 GB of memory.

The data's singular values fall like 1/i around a non-zero mean. The sides take
turns, both read from the page cache, and the best time of each counts.
"""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each step is a process of its own, which keeps this one small: a child's peak
# memory counts its parent's.
MAKE = """
import sys, numpy as np
path, size, cols = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
random = np.random.default_rng(1)
axes = np.linalg.qr(random.standard_normal((cols, cols)))[0] / np.arange(1, cols + 1)[:, None]
mean = random.uniform(1, 5, cols)
block = lambda rows: random.standard_normal((rows, cols)) @ axes + mean
with open(path, "wb") as out:
    if path.endswith(".npy"):
        rows = size // (4 * cols)
        np.lib.format.write_array_header_1_0(out, {"descr": "<f4", "fortran_order": False, "shape": (rows, cols)})
        for start in range(0, rows, 10000):
            out.write(block(min(10000, rows - start)).astype("<f4").tobytes())
    else:
        out.write((",".join(f"x{j}" for j in range(cols)) + "\\n").encode())
        while out.tell() < size:
            np.savetxt(out, block(1000), fmt="%.6f", delimiter=",")
"""

FIT = """
import json, sys
from sklearn.decomposition import PCA
{load}
json.dump({{"variances": PCA(int(sys.argv[2])).fit(x).explained_variance_.tolist()}}, sys.stdout)
"""

PANDAS = "import pandas; x = pandas.read_csv(sys.argv[1])"
ARROW = "import pandas; x = pandas.read_csv(sys.argv[1], engine='pyarrow')"
NUMPY = "import numpy; x = numpy.load(sys.argv[1])"

CASES = {
    "csv": dict(title="200 MB CSV, 50 columns", size=200_000_000, cols=50, k=10, peers={"pandas + scikit-learn": PANDAS}),
    "npy": dict(title="4 GB NPY, 768 float32 columns", size=4_000_000_000, cols=768, k=128, peers={"numpy + scikit-learn": NUMPY}),
}
if importlib.util.find_spec("pyarrow"):
    CASES["csv"]["peers"]["pandas (pyarrow) + scikit-learn"] = ARROW


def measure(command):
    """Returns a process's seconds, its peak memory in MB and the variances that it prints."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit(f"{command[0]} ended with status {process.returncode}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return seconds, peak, json.loads(output)["variances"]


def compare(name, binary, folder, repeats):
    case = CASES[name]
    path, k = folder / f"data.{name}", str(case["k"])
    subprocess.run([sys.executable, "-c", MAKE, path, str(case["size"]), str(case["cols"])], check=True)
    os.sync()
    sides = {"subspace": [binary, "pca", path, "-k", k, "--json"]}
    sides |= {peer: [sys.executable, "-c", FIT.format(load=load), path, k] for peer, load in case["peers"].items()}
    runs = {side: [] for side in sides}
    for _ in range(repeats):
        for side, command in sides.items():
            runs[side].append(measure(command))
    path.unlink()

    our_seconds, _, our_variances = min(runs["subspace"])
    for side, results in runs.items():
        seconds, _, variances = min(results)
        peak = max(result[1] for result in results)
        gap = max(abs(theirs / ours - 1) for theirs, ours in zip(variances, our_variances))
        print(f"| {case['title']} | {side} | {seconds:.2f} | {seconds / our_seconds:.1f} | {peak:.0f} | {gap:.0e} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", default="csv,npy")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scratch", help="where to make the files (default: the temporary folder)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.scratch) as scratch:
        binary = Path(scratch) / "subspace"
        subprocess.run(["go", "build", "-o", binary, "./cmd/subspace"], cwd=ROOT, check=True)
        print("| Input | Program | Seconds | Against subspace | Peak MB | Variances differ by |\n|---|---|--:|--:|--:|--:|")
        for name in args.cases.split(","):
            compare(name, binary, Path(scratch), args.repeats)


if __name__ == "__main__":
    main()
