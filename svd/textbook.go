package svd

import "math"

// textbook is one-sided Jacobi as Hestenes (1958) gave it: rotate every pair of
// rows in turn, until a sweep finds nothing to do.
//
// It keeps small singular values when the rows or the columns differ widely in
// size. When both do it may not, and [Decompose] eliminates first.
func (j *jacobi[T]) textbook() error {
	return j.untilOrthogonal(func() (rotations int) {
		n := j.y.Rows()
		for p := 0; p < n-1 && j.ctx.Err() == nil; p++ {
			for q := p + 1; q < n; q++ {
				if cosine := j.cosine(p, q); math.Abs(cosine) > j.tolerance {
					j.rotate(p, q, cosine)
					j.measure(p)
					j.measure(q)
					rotations++
				}
			}
		}
		return rotations
	})
}

// maxSweeps is far above the 5 to 20 that plain sweeps need. The slowest case is
// a row of pure rounding noise that has no direction left to take: it shrinks by
// a factor u a sweep until it underflows.
var maxSweeps = 150

// usualSweeps is where the cosine test starts to give way to rounding.
const usualSweeps = 30

// untilOrthogonal repeats a sweep until it rotates nothing, which certifies that
// every freshly computed cosine passed.
func (j *jacobi[T]) untilOrthogonal(sweep func() (rotations int)) error {
	for done := range maxSweeps {
		if done >= usualSweeps {
			j.allowForBias()
		}
		j.measureAll()
		if rotations, err := j.record(sweep); rotations == 0 || err != nil {
			return err
		}
	}
	return ErrNoConvergence
}
