package imageset

import (
	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
)

// Matrix copies the pixels of a set into a matrix with a row for each image.
func Matrix[T linalg.Float](s Set) linalg.Matrix[T] {
	if len(s.Items) == 0 {
		return linalg.New[T](0, 0)
	}
	x := linalg.New[T](len(s.Items), len(s.Items[0].Pix))
	parallel.For(len(s.Items), func(i int) {
		row := x.Row(i)
		for j, v := range s.Items[i].Pix {
			row[j] = T(v)
		}
	})
	return x
}
