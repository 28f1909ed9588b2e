package kernel

import (
	"math"
	"runtime"
	"unsafe"
)

const portablePanel = 4

// portable returns the kernels in plain Go.
func portable[T Float]() *Set[T] {
	return &Set[T]{
		Name: "portable", Lanes: 1, Panel: portablePanel,
		strip: stripGo[T], pack: packGo[T], transpose: transposeGo[T],
		dot: dotGo[T], dot4: dot4Go[T], dotAxpy4: dotAxpy4Go[T],
		reflect: reflectGo[T], swap: swapGo[T], narrow: narrowGo[T],
		axpy: axpyGo[T], gather: gatherGo[T], scale: scaleGo[T], rotate: rotateGo[T],
		maxAbs: maxAbsGo[T], addAbs: addAbsGo[T], addWide: addWideGo[T], addMoments: addMomentsGo[T],
		poles: polesGo[T], poleRatios: poleRatiosGo[T], burn: burnGo[T],
	}
}

// advance returns the address n elements past p.
func advance[T Float](p *T, n int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), n*Size[T]())) }

func stripGo[T Float](m, n, k int, a *T, aRow, aCol, _, _, _ int, b *T, bRow, bPanel int, c *T, cRow, overwrite int, alpha, beta T) {
	for j := 0; j < n; j += portablePanel {
		panel, width := advance(b, j/portablePanel*bPanel), min(portablePanel, n-j)
		for i := 0; i < m; i += 2 {
			upper, lower := advance(a, i*aRow), advance(a, min(i+1, m-1)*aRow)
			var sums [2][portablePanel]T
			if width == portablePanel {
				sums = tileGo(k, upper, lower, aCol, panel, bRow)
			} else {
				for p := range k {
					for col, v := range unsafe.Slice(advance(panel, p*bRow), width) {
						sums[0][col] += *advance(upper, p*aCol) * v
						sums[1][col] += *advance(lower, p*aCol) * v
					}
				}
			}
			for row := range min(2, m-i) {
				out := unsafe.Slice(advance(c, (i+row)*cRow+j), width)
				for col := range out {
					sum := alpha * sums[row][col]
					if overwrite == 0 {
						sum += beta * out[col]
					}
					out[col] = sum
				}
			}
		}
	}
}

// tileGo keeps a 2x4 tile in variables, which the compiler keeps in registers.
func tileGo[T Float](k int, upper, lower *T, aCol int, b *T, bRow int) [2][portablePanel]T {
	var s00, s01, s02, s03, s10, s11, s12, s13 T
	for p := range k {
		a0, a1 := *advance(upper, p*aCol), *advance(lower, p*aCol)
		row := (*[portablePanel]T)(unsafe.Pointer(advance(b, p*bRow)))
		s00, s10 = s00+a0*row[0], s10+a1*row[0]
		s01, s11 = s01+a0*row[1], s11+a1*row[1]
		s02, s12 = s02+a0*row[2], s12+a1*row[2]
		s03, s13 = s03+a0*row[3], s13+a1*row[3]
	}
	return [2][portablePanel]T{{s00, s01, s02, s03}, {s10, s11, s12, s13}}
}

func packGo[T Float](rows, n int, dst *T, dstRow, dstPanel int, src *T, srcRow int, shift *T) {
	shifts := unsafe.Slice(shift, n)
	for i := range rows {
		for j, v := range unsafe.Slice(advance(src, i*srcRow), n) {
			*advance(dst, j/portablePanel*dstPanel+i*dstRow+j%portablePanel) = v - shifts[j]
		}
	}
}

func transposeGo[T Float](n int, dst *T, dstRow int, src *T, _ int, shift *T) {
	shifts := unsafe.Slice(shift, n)
	for j, v := range unsafe.Slice(src, n) {
		*advance(dst, j*dstRow) = v - shifts[j]
	}
}

// dotGo sums pairwise. The error of a running sum grows with its number of terms, and
// this loop keeps only four such sums, where the vector kernels keep up to 64.
func dotGo[T Float](n int, x, y *T) T {
	const longestRun = 128 // 32 terms a sum, and enough to hide the cost of a call
	if n > longestRun {
		half := n / 2 &^ 3
		return dotGo(half, x, y) + dotGo(n-half, advance(x, half), advance(y, half))
	}
	xs, ys := unsafe.Slice(x, n), unsafe.Slice(y, n)
	var s0, s1, s2, s3 T
	for ; len(xs) >= 4 && len(ys) >= 4; xs, ys = xs[4:], ys[4:] {
		s0, s1, s2, s3 = s0+xs[0]*ys[0], s1+xs[1]*ys[1], s2+xs[2]*ys[2], s3+xs[3]*ys[3]
	}
	for i, v := range xs {
		s0 += v * ys[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func dot4Go[T Float](n int, a *T, aRow int, x *T) (s0, s1, s2, s3 T) {
	return dotGo(n, a, x), dotGo(n, advance(a, aRow), x), dotGo(n, advance(a, 2*aRow), x), dotGo(n, advance(a, 3*aRow), x)
}

func dotAxpy4Go[T Float](n int, a *T, aRow int, x, y, weights *T) (s0, s1, s2, s3 T) {
	for i, weight := range unsafe.Slice(weights, 4) {
		axpyGo(n, advance(a, i*aRow), y, weight)
	}
	return dot4Go(n, a, aRow, x)
}

func reflectGo[T Float](rows, n int, a *T, aRow int, v *T, alpha T) {
	for i := range rows {
		row := advance(a, i*aRow)
		axpyGo(n, v, row, alpha*dotGo(n, row, v))
	}
}

func swapGo[T Float](n int, x, y *T) {
	xs, ys := unsafe.Slice(x, n), unsafe.Slice(y, n)
	for i := range xs {
		xs[i], ys[i] = ys[i], xs[i]
	}
}

func narrowGo[T Float](n int, x *float64, y *T, alpha float64) {
	ys := unsafe.Slice(y, n)
	for i, v := range unsafe.Slice(x, n) {
		ys[i] = T(alpha * v)
	}
}

func axpyGo[T Float](n int, x, y *T, alpha T) {
	ys := unsafe.Slice(y, n)
	for i, v := range unsafe.Slice(x, n) {
		ys[i] += alpha * v
	}
}

func gatherGo[T Float](n int, places *int32, values, panel, sums *T) {
	clear(unsafe.Slice(sums, GatherWidth))
	for p, place := range unsafe.Slice(places, n) {
		axpyGo(GatherWidth, advance(panel, int(place)*GatherWidth), sums, *advance(values, p))
	}
}

func scaleGo[T Float](n int, x, y *T, alpha T) {
	ys := unsafe.Slice(y, n)
	for i, v := range unsafe.Slice(x, n) {
		ys[i] = alpha * v
	}
}

func rotateGo[T Float](n int, x, y *T, c, s T) {
	xs, ys := unsafe.Slice(x, n), unsafe.Slice(y, n)
	for i := range xs {
		xs[i], ys[i] = c*xs[i]-s*ys[i], s*xs[i]+c*ys[i]
	}
}

func abs[T Float](v T) T { return T(math.Abs(float64(v))) }

func maxAbsGo[T Float](n int, x *T) (largest T) {
	for _, v := range unsafe.Slice(x, n) {
		if abs(v) > largest {
			largest = abs(v)
		}
	}
	return largest
}

func addAbsGo[T Float](n int, x, y *T) (sum T) {
	ys := unsafe.Slice(y, n)
	for i, v := range unsafe.Slice(x, n) {
		ys[i] += abs(v)
		sum += abs(v)
	}
	return sum
}

func addWideGo[T Float](n int, x *T, shift, sums *float64) {
	shifts, out := unsafe.Slice(shift, n), unsafe.Slice(sums, n)
	for i, v := range unsafe.Slice(x, n) {
		out[i] += float64(v) - shifts[i]
	}
}

func addMomentsGo[T Float](n int, x *T, shift, sums, squares *float64) {
	shifts, firsts, seconds := unsafe.Slice(shift, n), unsafe.Slice(sums, n), unsafe.Slice(squares, n)
	for i, v := range unsafe.Slice(x, n) {
		difference := float64(v) - shifts[i]
		firsts[i] += difference
		seconds[i] += difference * difference
	}
}

func polesGo[T Float](n int, d, z, out *T, origin, offset T) (sum, slope T) {
	zs, terms := unsafe.Slice(z, n), unsafe.Slice(out, n)
	for i, v := range unsafe.Slice(d, n) {
		terms[i] = zs[i] / (v - origin - offset)
		sum += zs[i] * terms[i]
		slope += terms[i] * terms[i]
	}
	return sum, slope
}

func poleRatiosGo[T Float](n int, d, out *T, origin, offset, pole T) {
	products := unsafe.Slice(out, n)
	for i, v := range unsafe.Slice(d, n) {
		products[i] *= (v - origin - offset) / (v - pole)
	}
}

// burnGo runs the tile on operands that never leave the first-level cache.
func burnGo[T Float](n int) {
	var zeros [portablePanel]T
	runtime.KeepAlive(tileGo(n/(2*portablePanel), &zeros[0], &zeros[0], 0, &zeros[0], 0))
}
