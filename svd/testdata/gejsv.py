"""Prints the singular values, by LAPACK's Jacobi driver, of the JSON matrix on standard input.

The argument is LAPACK's prefix, d or s. `go test ./svd -run Stored -update PYTHON` calls this.
"""

import json
import sys

import numpy as np
from scipy.linalg import lapack

gejsv = getattr(lapack, sys.argv[1] + "gejsv")
# Its most accurate settings: row and column pivoting, the full range, no perturbation.
values, _, _, scale, _, info = gejsv(np.array(json.load(sys.stdin), float), joba=2, jobr=0, jobp=0)
assert info == 0, info
json.dump((values.astype(float) * (float(scale[0]) / float(scale[1]))).tolist(), sys.stdout)
