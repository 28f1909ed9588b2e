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
	n, set, u := len(d), kernel.For[T](), roundoff[T]()
	data, stride := q.Data(), q.Stride()
	e[n-1] = 0
	for i := range n {
		data[i*stride+i] = 1
	}
	rotations := make([]rotation, 0, 32)
	for low := range n {
		// Two or three passes are usual, and convergence is cubic.
		for range 50 {
			high := low
			for size := math.Abs(e[high]); size > u*math.Abs(d[high]) && size > negligible; size = math.Abs(e[high]) {
				high++
			}
			if high == low {
				break
			}
			rotations = chaseBulge(d[low:high+1], e[low:high+1], rotations[:0])
			for step, r := range rotations {
				i := high - 1 - step
				set.Rotate(data[i*stride:][:n], data[(i+1)*stride:], T(r.cos), T(r.sin))
			}
		}
	}
}

type rotation struct{ cos, sin float64 }

// chaseBulge takes one step on an unreduced block, from its bottom to its top, and appends
// the rotations. Each waits for the one before, so the loop is kept free of calls.
func chaseBulge(d, e []float64, rotations []rotation) []rotation {
	gap := (d[1] - d[0]) / (2 * e[0]) // its square is in range, since e is not negligible
	shift := d[0] - e[0]/(gap+math.Copysign(math.Sqrt(gap*gap+1), gap))
	last := len(d) - 1
	lead, cos, sin, moved := d[last]-shift, 1.0, 1.0, 0.0
	for i := last - 1; i >= 0; i-- {
		bulge, coupling := sin*e[i], cos*e[i]
		if square := lead*lead + bulge*bulge; square > 0x1p-900 {
			// In this form the divisions need not wait for the root.
			length := math.Sqrt(square)
			cos, sin, e[i+1] = lead/square*length, bulge/square*length, length
		} else {
			cos, sin, e[i+1] = tinyDirection(lead, bulge)
		}
		below := d[i+1] - moved
		mixed := (d[i]-below)*sin + 2*coupling*cos
		moved = sin * mixed
		d[i+1], lead = below+moved, cos*mixed-coupling
		rotations = append(rotations, rotation{cos, sin})
	}
	d[0] -= moved
	e[0], e[last] = lead, 0
	return rotations
}

// tinyDirection returns the direction and length of (x, y), whose squares may underflow.
func tinyDirection(x, y float64) (cos, sin, length float64) {
	if length = math.Hypot(x, y); length == 0 {
		return 1, 0, 0
	}
	return x / length, y / length, length
}
