package eigen

import (
	"math"

	"github.com/subspace/subspace/internal/factor"
	"github.com/subspace/subspace/internal/kernel"
)

// implicitQL diagonalises a small tridiagonal matrix with Wilkinson's shift. It
// leaves the eigenvalues in d and, given a q of zeros, the eigenvectors in its
// rows. The last element of e is scratch.
func implicitQL(d, e []float64, q matrix) {
	n, set := len(d), kernel.For[float64]()
	data, stride := q.Data(), q.Stride()
	e[n-1] = 0
	for i := range n {
		q.Set(i, i, 1)
	}
	for low := range n {
		// Two or three passes are usual. Giving up would leave q orthogonal.
		for range 50 {
			high := low
			for math.Abs(e[high]) > max(roundoff*math.Abs(d[high]), negligible) {
				high++
			}
			if high == low {
				break
			}
			gap := (d[low+1] - d[low]) / (2 * e[low])
			shift := d[low] - e[low]/(gap+math.Copysign(factor.Hypot(gap, 1), gap))

			// Chase the bulge from the bottom of the block to its top.
			lead, cos, sin, moved := d[high]-shift, 1.0, 1.0, 0.0
			for i := high - 1; i >= low; i-- {
				bulge, coupling := sin*e[i], cos*e[i]
				e[i+1] = factor.Hypot(bulge, lead)
				cos, sin = 1, 0
				if e[i+1] != 0 {
					cos, sin = lead/e[i+1], bulge/e[i+1]
				}
				below := d[i+1] - moved
				mixed := (d[i]-below)*sin + 2*cos*coupling
				moved = sin * mixed
				d[i+1], lead = below+moved, cos*mixed-coupling
				set.Rotate(data[i*stride:][:n], data[(i+1)*stride:], cos, sin)
			}
			d[low] -= moved
			e[low], e[high] = lead, 0
		}
	}
}
