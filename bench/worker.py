"""The peer's side of `go run ./bench peers`: one JSON request a line, one JSON reply a line.

Each job takes its options and inputs, and returns the call to time and a
function from that call's result to the matrices by which it is judged.
"""

import ctypes
import json
import os
import sys
import time
import timeit

import numpy as np
import scipy
import sklearn
import threadpoolctl
from scipy.linalg import lapack
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


def gemm(o, a, b):
    a, b = a.T if o["TransposeA"] else a, b.T if o["TransposeB"] else b
    c = np.empty((a.shape[0], b.shape[1]), a.dtype)
    return lambda: np.matmul(a, b, out=c), lambda c: [c]


def gram(o, a):
    # NumPy calls syrk when the operands share their memory.
    return gemm(o, a, a)


def for_lapack(a):
    """Returns a, tall and in column order as LAPACK likes it, and what puts the factors back."""
    if a.shape[0] >= a.shape[1]:
        return np.asfortranarray(a), lambda u, s, vt: [s, u, vt]
    return a.T, lambda u, s, vt: [s, vt.T, u.T]


def gesdd(o, a):
    a, restore = for_lapack(a)
    driver, query = lapack.get_lapack_funcs(("gesdd", "gesdd_lwork"), (a,))
    vectors = int(not o["ValuesOnly"])
    work = int(1.001 * query(*a.shape, vectors, 0)[0]) + 1  # the size comes back rounded
    return lambda: driver(a, vectors, 0, work), lambda r: restore(*r[:3]) if vectors else [r[1]]


def gejsv(o, a):
    a, restore = for_lapack(a)
    m, n = a.shape
    work = 2 * n * n + 70 * (m + n)  # enough for its blocked factorisations
    return (
        lambda: lapack.dgejsv(a, joba=0, jobp=0, lwork=work),
        lambda r: restore(r[1], r[0] * (r[3][0] / r[3][1]), r[2].T),
    )


def routines(a, *names):
    """Returns a in column order, and LAPACK's routines for its precision."""
    return np.asfortranarray(a), *lapack.get_lapack_funcs(names, (a,))


def getrf(o, a):
    a, driver = routines(a, "getrf")

    def judged(result):
        lower = np.tril(result[0], -1) + np.eye(len(a))
        for i, other in reversed(list(enumerate(result[1]))):
            lower[[i, other]] = lower[[other, i]]
        return [lower, np.triu(result[0])]

    return lambda: driver(a), judged


def potrf(o, a):
    a, driver = routines(a, "potrf")
    return lambda: driver(a, 1, 0), lambda r: [np.tril(r[0])]  # the upper triangle is not cleared


def geqrf(o, a):
    a, driver, form_q, query = routines(a, "geqrf", "orgqr", "geqrf_lwork")
    work = max(int(query(*a.shape)[0]), int(form_q(a, a[0], -1)[1][0])) + 64

    def call():
        packed, tau = driver(a, work)[:2]
        return form_q(packed, tau, work)[0], packed

    return call, lambda r: [r[0], np.triu(r[1])]


def syevd(o, a):
    a, driver = routines(a, "syevd")
    n = len(a)
    work = 2 * n * n + 100 * n + 5000  # enough for its blocked steps
    return lambda: driver(a, 1, 1, work), lambda r: r[:2]


def gelsd(o, a, b):
    a, driver, query = routines(a, "gelsd", "gelsd_lwork")
    work, integers, _ = query(*a.shape, b.shape[1])
    return lambda: driver(a, b, int(work) + 1, integers), lambda r: [r[0][: a.shape[1]]]


def stacked(o, rows):
    stack = rows.reshape(-1, o["K"], o["K"])
    return lambda: np.linalg.svd(stack), lambda r: [r[i].reshape(len(rows), -1) for i in (1, 0, 2)]


def pca(o, x):
    return lambda: PCA(o["K"] or None, random_state=0).fit(x), lambda m: [m.explained_variance_]


def from_triplets(rows):
    places = rows[:, :2].astype(np.int32)
    return csr_array((rows[1:, 2], places[1:].T), shape=tuple(places[0]))


def sparse_svd(o, rows):
    """Tries each solver twice, and keeps the fastest."""
    x, k = from_triplets(rows), o["K"]

    def randomized():
        model = TruncatedSVD(k, random_state=0).fit(x)
        return model.singular_values_, model.components_

    def seconds(call):
        return min(timeit.repeat(call, number=1, repeat=2))

    solvers = [lambda name=name: svds(x, k, solver=name, rng=0)[1:] for name in ("arpack", "propack")]
    return min([*solvers, randomized], key=seconds), list


def sparse_pca(o, rows):
    x = from_triplets(rows)
    return lambda: PCA(o["K"], random_state=0).fit(x), lambda m: [m.explained_variance_, m.components_]


def transform(o, x):
    model = PCA(o["K"] or None, random_state=0).fit(x)
    return lambda: model.transform(x), lambda scores: [scores]


def incremental(o, x):
    return lambda: IncrementalPCA(o["K"]).fit(x), lambda m: [m.explained_variance_]


def lda(o, x, labels):
    labels = labels[0].astype(int)
    return lambda: LinearDiscriminantAnalysis().fit(x, labels), lambda m: [m.predict(x).astype(float)]


def mkl_kernel(path):
    class Version(ctypes.Structure):
        _fields_ = [("numbers", ctypes.c_int * 4), ("texts", ctypes.c_char_p * 4)]

    version = Version()
    ctypes.CDLL(path).MKL_Get_Version(ctypes.byref(version))
    return version.texts[2].decode()


def describe():
    libraries = [p for p in threadpoolctl.threadpool_info() if p["user_api"] == "blas"]
    name, details = "NumPy", ""
    for p in libraries[:1]:  # Accelerate, for one, is not listed
        name = {"openblas": "OpenBLAS", "mkl": "MKL"}.get(p["internal_api"], p["internal_api"])
        kernel = mkl_kernel(p["filepath"]) if name == "MKL" else p.get("architecture")
        details = f'{p["version"]}, {p["num_threads"]} threads, kernel "{kernel}"; '
    versions = f"NumPy {np.__version__}, SciPy {scipy.__version__}, scikit-learn {sklearn.__version__}"
    return {"Name": name, "Details": details + versions}


def settle():
    """Waits for the BLAS threads to stop spinning, so that they take no time from the next side."""
    for _ in range(100):
        used = time.process_time()
        time.sleep(0.005)
        if time.process_time() - used < 0.001:
            return


def serve():
    call = judged = result = None
    for line in sys.stdin:
        request, reply = json.loads(line), {}
        if "Threads" in request:
            threadpoolctl.threadpool_limits(request["Threads"])
            reply = describe()
        elif "Job" in request:
            call = judged = result = None  # free the last inputs first
            job = request["Job"]
            call, judged = globals()[job["Function"]](job, *map(np.load, request["Inputs"]))
        elif "Calls" in request:
            if request["Calls"] > 1:
                call()
            start = time.perf_counter()
            for _ in range(request["Calls"]):
                result = call()
            reply["Seconds"] = (time.perf_counter() - start) / request["Calls"]
        else:
            reply["Files"] = []
            for i, matrix in enumerate(judged(result)):
                reply["Files"].append(os.path.join(request["AnswerIn"], f"answer{i}.npy"))
                np.save(reply["Files"][-1], np.atleast_2d(matrix))
        settle()
        print(json.dumps(reply), flush=True)


serve()
