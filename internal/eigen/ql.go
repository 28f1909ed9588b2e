package eigen

import (
	"math"

	"github.com/subspace/subspace/internal/kernel"
	"github.com/subspace/subspace/linalg"
)

// implicitQL diagonalises a small tridiagonal matrix with Wilkinson's shift. It
// leaves the eigenvalues in d and, given a q of zeros, the eigenvectors in its
// rows. The last element of e is scratch.
func implicitQL[T linalg.Float](d, e []float64, q linalg.Matrix[T]) {
	n, set := len(d), kernel.For[T]()
	data, stride := q.Data(), q.Stride()
	e[n-1] = 0
	for i := range n {
		q.Set(i, i, 1)
	}
	for low := range n {
		// Two or three passes are usual. Giving up would leave q orthogonal.
		for range 50 {
			high := low
			for math.Abs(e[high]) > max(roundoff[T]()*math.Abs(d[high]), negligible) {
				high++
			}
			if high == low {
				break
			}
			gap := (d[low+1] - d[low]) / (2 * e[low]) // its square is in range, since e is not negligible
			shift := d[low] - e[low]/(gap+math.Copysign(math.Sqrt(gap*gap+1), gap))

			// Chase the bulge from the bottom of the block to its top.
			lead, cos, sin, moved := d[high]-shift, 1.0, 1.0, 0.0
			for i := high - 1; i >= low; i-- {
				bulge, coupling := sin*e[i], cos*e[i]
				if square := lead*lead + bulge*bulge; square > 0x1p-900 {
					// In this form the divisions need not wait for the root.
					length := math.Sqrt(square)
					cos, sin, e[i+1] = lead/square*length, bulge/square*length, length
				} else {
					cos, sin, e[i+1] = tinyDirection(lead, bulge)
				}
				below := d[i+1] - moved
				mixed := (d[i]-below)*sin + 2*cos*coupling
				moved = sin * mixed
				d[i+1], lead = below+moved, cos*mixed-coupling
				set.Rotate(data[i*stride:][:n], data[(i+1)*stride:], T(cos), T(sin))
			}
			d[low] -= moved
			e[low], e[high] = lead, 0
		}
	}
}

// tinyDirection returns the direction and length of (x, y), whose squares may underflow.
func tinyDirection(x, y float64) (cos, sin, length float64) {
	if length = math.Hypot(x, y); length == 0 {
		return 1, 0, 0
	}
	return x / length, y / length, length
}
