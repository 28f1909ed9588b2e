package main

import "fmt"

func dot(w *writer) {
	n, x, y := w.word("n"), w.word("x"), w.word("y")
	sums, a, b := w.zeroVecs(4), w.newVec(), w.newVec()
	w.stream(n, w.newReg(), len(sums), []reg{x, y}, func(c cursor) {
		w.load(a, c.of(x))
		w.load(b, c.of(y))
		w.mulAdd(sums[c.index], a, b)
	})
	w.returnCombined("sum", add, sums, a)
}

func dot4(w *writer)     { fourRows(w, false) }
func dotAxpy4(w *writer) { fourRows(w, true) }

// fourRows reads four rows once, for their dot products with x and, if asked,
// to add a combination of them to y.
func fourRows(w *writer, combine bool) {
	n, x, a0, aRow, a2 := w.word("n"), w.word("x"), w.word("a"), w.stride("aRow"), w.newReg()
	w.move(a2, a0)
	w.addReg(a2, aRow)
	w.addReg(a2, aRow)
	sums, row, xLanes, yLanes := w.zeroVecs(8), w.newVec(), w.newVec(), w.newVec()
	pointers, spare := []reg{x, a0, a2}, w.newReg()
	var y reg
	var weights []vec
	if combine {
		y, weights = w.word("y"), w.newVecs(4)
		pointers = append(pointers, y)
		w.loadArgument(spare, "weights")
		for i, weight := range weights {
			w.broadcast(weight, address{base: spare, offset: i * w.size})
		}
	}
	w.stream(n, spare, 2, pointers, func(c cursor) {
		w.load(xLanes, c.of(x))
		if combine {
			w.load(yLanes, c.of(y))
		}
		for i := range 4 {
			w.load(row, c.of([]reg{a0, a2}[i/2]).step(aRow, i%2))
			w.mulAdd(sums[2*i+c.index], row, xLanes)
			if combine {
				w.mulAdd(yLanes, row, weights[i])
			}
		}
		if combine {
			w.store(c.of(y), yLanes)
		}
	})
	for i := range 4 {
		w.returnCombined(fmt.Sprint("s", i), add, sums[2*i:2*i+2], row)
	}
}

// reflect takes rows four at a time, so that their sums across the lanes overlap.
func reflect(w *writer) {
	rows, start, aRow, alpha := w.word("rows"), w.word("a"), w.stride("aRow"), w.scalar("alpha")
	n, v, a0, a2, spare := w.newReg(), w.newReg(), w.newReg(), w.newReg(), w.newReg()
	sums, row, vLanes := w.newVecs(8), w.newVec(), w.newVec()
	for _, count := range []int{4, 1} {
		// pass visits each vector of each of the rows, with that part of v in vLanes.
		pass := func(visit func(i int, c cursor, a address)) {
			w.loadArgument(n, "n")
			w.loadArgument(v, "v")
			w.move(a0, start)
			w.move(a2, start)
			w.addReg(a2, aRow)
			w.addReg(a2, aRow)
			w.stream(n, spare, 2, []reg{v, a0, a2}, func(c cursor) {
				w.load(vLanes, c.of(v))
				for i := range count {
					a := c.of([]reg{a0, a2}[i/2]).step(aRow, i%2)
					w.load(row, a)
					visit(i, c, a)
				}
			})
		}
		w.whileAtLeast(rows, count, func() {
			for _, sum := range sums[:2*count] {
				w.zero(sum)
			}
			pass(func(i int, c cursor, _ address) { w.mulAdd(sums[2*i+c.index], row, vLanes) })
			for i := range count {
				w.arith(add, sums[2*i], sums[2*i], sums[2*i+1])
				w.reduce(add, sums[2*i], sums[2*i+1])
				w.arith(mul, sums[2*i], sums[2*i], alpha)
			}
			pass(func(i int, _ cursor, a address) {
				w.mulAdd(row, sums[2*i], vLanes)
				w.store(a, row)
			})
			for range count {
				w.addReg(start, aRow)
			}
		})
	}
}

func swap(w *writer) {
	n, x, y := w.word("n"), w.word("x"), w.word("y")
	a, b := w.newVec(), w.newVec()
	w.stream(n, w.newReg(), 4, []reg{x, y}, func(c cursor) {
		w.load(a, c.of(x))
		w.load(b, c.of(y))
		w.store(c.of(x), b)
		w.store(c.of(y), a)
	})
}

// narrow works on float64 lanes whatever the size of y's elements.
func narrow(w *writer) {
	n, x, y, ySize := w.word("n"), w.word("x"), w.word("y"), w.size
	w.size = 8
	alpha, a := w.scalar("alpha"), w.newVec()
	w.streamWhole(n, 1, []reg{x}, func(cursor) {
		w.load(a, at(x))
		w.arith(mul, a, a, alpha)
		if ySize == 4 {
			w.storeNarrowed(at(y), a)
		} else {
			w.store(at(y), a)
		}
		w.addConst(y, w.lanes()*ySize)
	})
}

func axpy(w *writer) {
	n, x, y := w.word("n"), w.word("x"), w.word("y")
	alpha, a, b := w.scalar("alpha"), w.newVec(), w.newVec()
	w.stream(n, w.newReg(), 4, []reg{x, y}, func(c cursor) {
		w.load(a, c.of(x))
		w.load(b, c.of(y))
		w.mulAdd(b, a, alpha)
		w.store(c.of(y), b)
	})
}

func gather(w *writer) {
	const width = 16 // kernel.GatherWidth
	n, places, values, panel, out := w.word("n"), w.word("places"), w.word("values"), w.word("panel"), w.word("sums")
	row, sums, value, lanes := w.newReg(), w.zeroVecs(width/w.lanes()), w.newVec(), w.newVec()
	w.whileAtLeast(n, 1, func() {
		w.loadIndex(row, places)
		w.shiftLeft(row, log2(width*w.size))
		w.addReg(row, panel)
		w.broadcast(value, at(values))
		for i, sum := range sums {
			w.load(lanes, address{base: row, offset: i * w.vectorBytes})
			w.mulAdd(sum, lanes, value)
		}
		w.addConst(places, 4)
		w.addConst(values, w.size)
	})
	for i, sum := range sums {
		w.store(address{base: out, offset: i * w.vectorBytes}, sum)
	}
}

func scale(w *writer) {
	n, x, y := w.word("n"), w.word("x"), w.word("y")
	alpha, a := w.scalar("alpha"), w.newVec()
	w.stream(n, w.newReg(), 4, []reg{x, y}, func(c cursor) {
		w.load(a, c.of(x))
		w.arith(mul, a, a, alpha)
		w.store(c.of(y), a)
	})
}

func rotate(w *writer) {
	n, x, y := w.word("n"), w.word("x"), w.word("y")
	cos, sin := w.scalar("c"), w.scalar("s")
	a, b, newX, newY, minusSin := w.newVec(), w.newVec(), w.newVec(), w.newVec(), w.zeroVecs(1)[0]
	w.arith(sub, minusSin, minusSin, sin)
	w.stream(n, w.newReg(), 4, []reg{x, y}, func(c cursor) {
		w.load(a, c.of(x))
		w.load(b, c.of(y))
		// The sine's term is rounded first: near convergence it is the small one.
		w.arith(mul, newX, minusSin, b)
		w.arith(mul, newY, sin, a)
		w.mulAdd(newX, cos, a)
		w.mulAdd(newY, cos, b)
		w.store(c.of(x), newX)
		w.store(c.of(y), newY)
	})
}

func maxAbs(w *writer) {
	n, x := w.word("n"), w.word("x")
	largest, zero, a, spare := w.zeroVecs(4), w.zeroVecs(1)[0], w.newVec(), w.newVec()
	w.stream(n, w.newReg(), len(largest), []reg{x}, func(c cursor) {
		w.load(a, c.of(x))
		w.abs(a, zero, spare)
		w.arith(top, largest[c.index], largest[c.index], a)
	})
	w.returnCombined("largest", top, largest, spare)
}

func addAbs(w *writer) {
	n, x, y := w.word("n"), w.word("x"), w.word("y")
	sums, zero, a, b := w.zeroVecs(4), w.zeroVecs(1)[0], w.newVec(), w.newVec()
	w.stream(n, w.newReg(), len(sums), []reg{x, y}, func(c cursor) {
		w.load(a, c.of(x))
		w.abs(a, zero, b)
		w.arith(add, sums[c.index], sums[c.index], a)
		w.load(b, c.of(y))
		w.arith(add, b, b, a)
		w.store(c.of(y), b)
	})
	w.returnCombined("sum", add, sums, a)
}

func addWide(w *writer)    { moments(w, false) }
func addMoments(w *writer) { moments(w, true) }

// moments works on float64 lanes whatever the size of x's elements.
func moments(w *writer, second bool) {
	n, x, shift, sums := w.word("n"), w.word("x"), w.word("shift"), w.word("sums")
	a, b, xSize := w.newVec(), w.newVec(), w.size
	pointers := []reg{shift, sums}
	if second {
		pointers = append(pointers, w.word("squares"))
	}
	w.size = 8
	w.streamWhole(n, 1, pointers, func(cursor) {
		if xSize == 4 {
			w.loadWidened(a, at(x))
		} else {
			w.load(a, at(x))
		}
		w.addConst(x, w.lanes()*xSize)
		w.load(b, at(shift))
		w.arith(sub, a, a, b)
		w.load(b, at(sums))
		w.arith(add, b, b, a)
		w.store(at(sums), b)
		if second {
			squares := at(pointers[2])
			w.load(b, squares)
			w.mulAdd(b, a, a)
			w.store(squares, b)
		}
	})
}

func poles(w *writer) {
	n, d, z, out := w.word("n"), w.word("d"), w.word("z"), w.word("out")
	origin, offset := w.scalar("origin"), w.scalar("offset")
	sum, slope, term, weight := w.zeroVecs(1)[0], w.zeroVecs(1)[0], w.newVec(), w.newVec()
	w.stream(n, w.newReg(), 1, []reg{d, z, out}, func(c cursor) {
		w.load(term, c.of(d))
		w.load(weight, c.of(z))
		w.arith(sub, term, term, origin)
		w.arith(sub, term, term, offset)
		w.arith(div, term, weight, term)
		if c.partial {
			w.keepTail(term) // the unused lanes may hold 0/0
		}
		w.store(c.of(out), term)
		w.mulAdd(sum, term, weight)
		w.mulAdd(slope, term, term)
	})
	w.returnReduced("sum", add, sum, term)
	w.returnReduced("slope", add, slope, term)
}

func poleRatios(w *writer) {
	n, d, out := w.word("n"), w.word("d"), w.word("out")
	origin, offset, pole := w.scalar("origin"), w.scalar("offset"), w.scalar("pole")
	a, b := w.newVec(), w.newVec()
	w.stream(n, w.newReg(), 1, []reg{d, out}, func(c cursor) {
		w.load(a, c.of(d))
		w.arith(sub, b, a, pole)
		w.arith(sub, a, a, origin)
		w.arith(sub, a, a, offset)
		w.arith(div, a, a, b)
		w.load(b, c.of(out))
		w.arith(mul, a, a, b)
		w.store(c.of(out), a)
	})
}
