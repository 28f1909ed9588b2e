package main

import "slices"

const (
	tileRows   = 6 // kernel.StripRows
	tileUnroll = 8 // steps of k that use up a cache line of each row of A
	cacheLine  = 64
)

// stripWriter holds the registers of the product kernel.
type stripWriter struct {
	*writer
	n, k                   reg
	aRow, aCol, bRow, cRow reg // strides in bytes
	a0, a3                 reg // rows 0 and 3 of A at the current k
	panel, b               reg // the current panel of B, and its row k
	c                      reg
	ahead, spare           reg

	sums   [tileRows][]vec
	bLanes []vec
	aLanes vec
}

// strip multiplies up to six rows of A by all of B, a tile of C at a time. The
// tile stays in registers for the whole of k. Each step loads a row of B as
// vectors and broadcasts single elements of A, which is why A may have any
// strides. Every height and width has its own code, so edges run on vectors too.
func strip(w *writer) {
	s := stripWriter{
		writer: w,
		n:      w.word("n"), k: w.word("m"),
		aRow: w.stride("aRow"), aCol: w.stride("aCol"), bRow: w.stride("bRow"), cRow: w.stride("cRow"),
		a0: w.newReg(), a3: w.newReg(), panel: w.word("b"), b: w.newReg(), c: w.word("c"),
		ahead: w.stride("ahead"), spare: w.newReg(),
		bLanes: w.newVecs(w.tileVectors), aLanes: w.newVec(),
	}
	for i := range s.sums {
		s.sums[i] = w.newVecs(w.tileVectors)
	}
	done := w.newLabel("done")
	for rows := tileRows; rows > 0; rows-- {
		lower := w.newLabel("lower")
		w.branch(s.k, notEqual, rows, lower)
		if rows == 1 {
			s.longTiles()
		}
		s.tilesOfHeight(rows, done)
		w.place(lower)
	}
	w.place(done)
}

// tilesOfHeight covers the strip with whole tiles, then one narrower tile.
func (s *stripWriter) tilesOfHeight(rows int, done string) {
	s.whileAtLeast(s.n, s.tileVectors*s.lanes(), func() {
		s.tile(rows, s.tileVectors, false)
		s.loadStride(s.spare, "bPanel")
		s.addReg(s.panel, s.spare)
		s.addConst(s.c, s.tileVectors*s.vectorBytes)
	})
	s.branch(s.n, equal, 0, done)
	for vectors := 1; vectors <= s.tileVectors; vectors++ {
		wider := s.newLabel("wider")
		s.branch(s.n, atLeast, s.lanes()+1, wider)
		s.setTail(s.n, s.spare)
		s.tile(rows, vectors, true)
		s.jump(done)
		s.place(wider)
		s.addConst(s.n, -s.lanes())
	}
}

// longTiles takes a single row across four panels at a time: one panel has too
// few sums to hide their latency. It borrows the registers that address other rows.
func (s stripWriter) longTiles() {
	const panels = 4
	bPanel, farPanels := s.aRow, s.a3
	s.sums[0] = slices.Concat(s.sums[:panels]...)
	columns := s.columns(len(s.sums[0]), false)
	s.loadStride(bPanel, "bPanel")
	s.whileAtLeast(s.n, len(columns)*s.lanes(), func() {
		for _, sum := range s.sums[0] {
			s.zero(sum)
		}
		s.loadArgument(s.k, "k")
		s.loadArgument(s.a0, "a")
		for _, start := range []reg{s.b, farPanels} {
			s.move(start, s.panel)
			s.addReg(s.panel, bPanel)
			s.addReg(s.panel, bPanel)
		}
		s.whileAtLeast(s.k, 1, func() {
			s.broadcast(s.aLanes, at(s.a0))
			for j, sum := range s.sums[0] {
				panel, column := j/s.tileVectors, columns[j%s.tileVectors]
				s.load(s.bLanes[0], column.of([]reg{s.b, farPanels}[panel/2]).step(bPanel, panel%2))
				s.mulAdd(sum, s.aLanes, s.bLanes[0])
			}
			s.addReg(s.b, s.bRow)
			s.addReg(farPanels, s.bRow)
			s.addReg(s.a0, s.aCol)
		})
		s.update(1, columns)
		s.addConst(s.c, len(columns)*s.vectorBytes)
	})
}

func (s *stripWriter) columns(vectors int, partial bool) []cursor {
	columns := make([]cursor, vectors)
	for j := range columns {
		columns[j] = cursor{index: j, offset: j * s.vectorBytes, partial: partial && j == vectors-1}
	}
	return columns
}

func (s *stripWriter) tile(rows, vectors int, partial bool) {
	columns := s.columns(vectors, partial)
	s.eachOfC(rows, columns, func(sum vec, c address) {
		s.zero(sum)
		if c.offset%cacheLine == 0 {
			s.prefetch(c)
		}
	})

	s.loadArgument(s.k, "k")
	s.loadArgument(s.a0, "a")
	s.move(s.b, s.panel)
	if rows > 3 {
		s.move(s.a3, s.a0)
		for range 3 {
			s.addReg(s.a3, s.aRow)
		}
	}
	if rows == tileRows {
		s.fetchingSteps(columns)
		s.whileAtLeast(s.k, tileUnroll/2, func() {
			for range tileUnroll / 2 {
				s.step(rows, columns)
			}
		})
	}
	loop, summed := s.newLabel("loop"), s.newLabel("summed")
	s.branch(s.k, equal, 0, summed)
	s.place(loop)
	s.step(rows, columns)
	s.countDown(s.k, loop)
	s.place(summed)
	s.update(rows, columns)
}

// fetchingSteps takes most of a tile's steps while it fetches six upcoming rows
// into the cache, if the tile is one of those that should.
func (s *stripWriter) fetchingSteps(columns []cursor) {
	skip, aheadRow := s.newLabel("skip"), s.cRow
	s.loadArgument(s.spare, "minusQuiet")
	s.addReg(s.spare, s.n)
	s.branch(s.spare, less, 1, skip)
	s.loadStride(aheadRow, "aheadRow")
	s.whileAtLeast(s.k, tileUnroll, func() {
		s.move(s.spare, s.a0)
		s.addReg(s.spare, s.ahead)
		for step := range tileUnroll {
			s.step(tileRows, columns)
			if step < tileRows {
				s.prefetch(at(s.spare))
				s.addReg(s.spare, aheadRow)
			}
		}
	})
	for range tileRows {
		s.addReg(s.ahead, aheadRow)
	}
	s.loadStride(s.cRow, "cRow")
	s.place(skip)
}

// step adds the outer product of one column of A and one row of B.
func (s *stripWriter) step(rows int, columns []cursor) {
	for j, column := range columns {
		s.load(s.bLanes[j], column.of(s.b))
	}
	for i := range rows {
		s.broadcast(s.aLanes, at([]reg{s.a0, s.a3}[i/3]).step(s.aRow, i%3))
		for j := range columns {
			s.mulAdd(s.sums[i][j], s.aLanes, s.bLanes[j])
		}
	}
	s.addReg(s.b, s.bRow)
	s.addReg(s.a0, s.aCol)
	if rows > 3 {
		s.addReg(s.a3, s.aCol)
	}
}

// update sets C = alpha*sums + beta*C, without reading a C that is overwritten.
func (s *stripWriter) update(rows int, columns []cursor) {
	factor, old := s.aLanes, s.bLanes[0]
	s.broadcastArgument(factor, "alpha")
	for i := range rows {
		for j := range columns {
			s.arith(mul, s.sums[i][j], s.sums[i][j], factor)
		}
	}
	write := s.newLabel("write")
	s.loadArgument(s.spare, "overwrite")
	s.branch(s.spare, notEqual, 0, write)
	s.broadcastArgument(factor, "beta")
	s.eachOfC(rows, columns, func(sum vec, c address) {
		s.load(old, c)
		s.mulAdd(sum, old, factor)
	})
	s.place(write)
	s.eachOfC(rows, columns, func(sum vec, c address) { s.store(c, sum) })
}

func (s *stripWriter) eachOfC(rows int, columns []cursor, visit func(sum vec, c address)) {
	s.move(s.spare, s.c)
	for i := range rows {
		if i > 0 {
			s.addReg(s.spare, s.cRow)
		}
		for j, column := range columns {
			visit(s.sums[i][j], column.of(s.spare))
		}
	}
}

// burn does nothing but multiply-adds, on enough registers to hide their latency.
func burn(w *writer) {
	n, sums, factor := w.word("n"), w.zeroVecs(12), w.zeroVecs(1)[0]
	w.whileAtLeast(n, len(sums), func() {
		for _, sum := range sums {
			w.mulAdd(sum, factor, factor)
		}
	})
}
