package kernel

import "unsafe"

// StripRows is the height of a tile of a product.
const StripRows = 6

// Strided is the left factor of a product: element (i, p) is Data[i*Row+p*Col].
type Strided[T Float] struct {
	Data     []T
	Row, Col int
}

// Below returns the rows from i on.
func (a Strided[T]) Below(i int) Strided[T] { return Strided[T]{a.Data[i*a.Row:], a.Row, a.Col} }

// Panels is the right factor of a product, cut into panels of [Set.Panel]
// columns: element (p, j) is Data[j/Panel*Step + p*Row + j%Panel]. With a Step
// of Panel that is a plain row-major matrix.
type Panels[T Float] struct {
	Data      []T
	Row, Step int
}

// Rows is a row-major matrix: element (i, j) is Data[i*Row+j].
type Rows[T Float] struct {
	Data []T
	Row  int
}

// Upcoming is memory that the caller will read next: the first k elements of Rows
// rows. A product fetches it into the cache while it computes. It is only a hint,
// and may reach past the end of the data.
type Upcoming[T Float] struct {
	First     *T
	Row, Rows int
}

// Multiply sets C = alpha*A*B + beta*C, where A is m x k and B is k x n, all
// sizes positive. With beta = 0 it does not read C. An element of C is summed in
// the order of k wherever it lies, so cutting up m and n never changes a bit.
func (s *Set[T]) Multiply(m, n, k int, alpha T, a Strided[T], b Panels[T], beta T, c Rows[T], next Upcoming[T]) {
	_, _, _ = a.Data[(m-1)*a.Row+(k-1)*a.Col], b.Data[s.lastOf(b, k, n)], c.Data[(m-1)*c.Row+n-1]
	overwrite := 0
	if beta == 0 {
		overwrite = 1
	}
	// The first tiles of each strip fetch six rows each. The columns after them are quiet.
	fetching := 0
	if next.Rows > 0 {
		fetching = (next.Rows + m - 1) / m
	}
	ahead := int(uintptr(unsafe.Pointer(next.First))-uintptr(unsafe.Pointer(&a.Data[0]))) / Size[T]()
	for i := 0; i < m; {
		rows, quiet := stripHeight(m-i), max(0, n-fetching*s.Panel)
		s.strip(rows, n, k, &a.Data[i*a.Row], a.Row, a.Col, ahead+i*(fetching*next.Row-a.Row), next.Row, -quiet,
			&b.Data[0], b.Row, b.Step, &c.Data[i*c.Row], c.Row, overwrite, alpha, beta)
		i += rows
	}
}

// stripHeight returns how many of the remaining rows the next strip takes. It
// avoids leaving one or two, which have too few sums to hide their latency.
func stripHeight(remaining int) int {
	if remaining == StripRows+1 || remaining == StripRows+2 {
		return 4
	}
	return min(remaining, StripRows)
}

// lastOf returns the index of the last element of a rows x n matrix.
func (s *Set[T]) lastOf(p Panels[T], rows, n int) int {
	return int(uint32(n-1)/uint32(s.Panel))*p.Step + (rows-1)*p.Row + (n-1)&(s.Panel-1)
}

// Pack copies a rows x n matrix, taking shift[j] from column j unless shift is nil.
func (s *Set[T]) Pack(rows, n int, dst Panels[T], src Rows[T], shift []T) {
	_, _ = dst.Data[s.lastOf(dst, rows, n)], src.Data[(rows-1)*src.Row+n-1]
	for j := 0; j < n; j += maxShift {
		width := min(maxShift, n-j)
		s.pack(rows, width, &dst.Data[j/s.Panel*dst.Step], dst.Row, dst.Step, &src.Data[j], src.Row, shiftAt(shift, j, width))
	}
}

// Transpose is like [Set.Pack], but writes the n x rows transpose.
func (s *Set[T]) Transpose(rows, n int, dst, src Rows[T], shift []T) {
	_, _ = dst.Data[(n-1)*dst.Row+rows-1], src.Data[(rows-1)*src.Row+n-1]
	side := s.Lanes
	if rows < side || n < side {
		for i := range rows {
			for j, v := range src.Data[i*src.Row:][:n] {
				if shift != nil {
					v -= shift[j]
				}
				dst.Data[j*dst.Row+i] = v
			}
		}
		return
	}
	// At the edges, step back to a whole square and write some elements twice.
	for i := 0; i < rows; i += side {
		i = min(i, rows-side)
		for j := 0; j < n; {
			j = min(j, n-side)
			width := min(maxShift, (n-j)&^(side-1))
			s.transpose(width, &dst.Data[j*dst.Row+i], dst.Row, &src.Data[i*src.Row+j], src.Row, shiftAt(shift, j, width))
			j += width
		}
	}
}

// DotRows sets y[i*step] = alpha*(row i of a)·x + beta*y[i*step] for i < rows.
// With beta = 0 it does not read y.
func (s *Set[T]) DotRows(rows int, alpha T, a Rows[T], x []T, beta T, y []T, step int) {
	n := len(x)
	set := func(i int, sum T) {
		sum *= alpha
		if beta != 0 {
			sum += beta * y[i*step]
		}
		y[i*step] = sum
	}
	i := 0
	for ; i+4 <= rows; i += 4 {
		s0, s1, s2, s3 := s.dot4(n, first(a.Data[i*a.Row:], 3*a.Row+n), a.Row, first(x, n))
		set(i, s0)
		set(i+1, s1)
		set(i+2, s2)
		set(i+3, s3)
	}
	for ; i < rows; i++ {
		// The same routine as above, so that a row's sum does not depend on its place.
		sum, _, _, _ := s.dot4(n, first(a.Data[i*a.Row:], n), 0, first(x, n))
		set(i, sum)
	}
}

// AddRows adds alpha*weights[i] times row i of a to y, for every weight.
func (s *Set[T]) AddRows(alpha T, weights []T, a Rows[T], y []T) {
	s.Combine(len(weights), alpha, weights, 1, a, 1, y)
}

// Combine sets y to beta*y plus alpha*weights[i*step] times row i of a, for i < rows.
// It is [Set.Multiply] for a single row, and the step of a substitution.
func (s *Set[T]) Combine(rows int, alpha T, weights []T, step int, a Rows[T], beta T, y []T) {
	switch n := len(y); {
	case rows > 0 && n > 0:
		_, _ = weights[(rows-1)*step], a.Data[(rows-1)*a.Row+n-1]
		s.strip(1, n, rows, &weights[0], 0, step, 0, 0, -n, &a.Data[0], a.Row, s.Panel, &y[0], 0, 0, alpha, beta)
	case beta != 1:
		s.Scale(beta, y, y)
	}
}

// Reflect multiplies the first rows of a on the right by I - tau*vᵀv. A row's result
// does not depend on its place.
func (s *Set[T]) Reflect(rows int, a Rows[T], v []T, tau T) {
	if n := len(v); rows > 0 && n > 0 {
		s.reflect(rows, n, first(a.Data, (rows-1)*a.Row+n), a.Row, &v[0], -tau)
	}
}

// DotAxpy4 returns the dot products of x with four rows of a, and adds
// weights[i] times row i to y. It is the inner loop of a symmetric
// matrix-vector product that reads one triangle once.
func (s *Set[T]) DotAxpy4(a Rows[T], x, y, weights []T) (s0, s1, s2, s3 T) {
	n := len(x)
	return s.dotAxpy4(n, first(a.Data, 3*a.Row+n), a.Row, first(x, n), first(y, n), first(weights, 4))
}

// maxShift is the length of the zeros that stand in for a nil shift.
const maxShift = 1024

var noShift [maxShift]float64

func shiftAt[T Float](shift []T, j, n int) *T {
	if shift == nil {
		return (*T)(unsafe.Pointer(&noShift))
	}
	return first(shift[j:], n)
}
