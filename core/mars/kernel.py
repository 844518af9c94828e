"""How hot loops are compiled, and the tolerances they share."""

from numba import njit

# Serial and free of the GIL, so that threads give the parallelism. Only sums may be reordered:
# every choice between candidates has a margin, so it does not depend on the order.
kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "nsz"})

# A column is redundant when the others leave less than this share of its squared norm.
COLLINEAR = 1e-9
# A later candidate replaces an earlier one only when it is better by this share.
TIE = 1e-8
