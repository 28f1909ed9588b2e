"""Writes the arrays in this folder. Run it here, with NumPy installed."""
import numpy as np

matrix = np.array([[-1.5, 0, 2], [3, 4, 5]])
np.save("f8", matrix)
np.save("f4-big-fortran", np.asfortranarray(matrix, ">f4"))
with open("f2-version3.npy", "wb") as file:
    np.lib.format.write_array(file, matrix.astype("f2"), version=(3, 0))
np.save("cube-fortran", np.asfortranarray(np.arange(24, dtype="i2").reshape(2, 3, 4)))
np.save("vector", np.array([1.0, 2, 3]))
np.save("scalar", np.uint8(7))
