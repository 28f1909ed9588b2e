package main

// pack copies rows, less a shift, cutting each into pieces one panel wide.
func pack(w *writer) {
	rows, dstStart, srcStart := w.word("rows"), w.word("dst"), w.word("src")
	dstRow, dstPanel, srcRow := w.stride("dstRow"), w.stride("dstPanel"), w.stride("srcRow")
	n, dst, src, shift, spare := w.newReg(), w.newReg(), w.newReg(), w.newReg(), w.newReg()
	value, offset := w.newVec(), w.newVec()
	copyVector := func(c cursor) {
		w.load(value, c.of(src))
		w.load(offset, c.of(shift))
		w.arith(sub, value, value, offset)
		w.store(c.of(dst), value)
	}
	w.whileAtLeast(rows, 1, func() {
		w.loadArgument(n, "n")
		w.loadArgument(shift, "shift")
		w.move(dst, dstStart)
		w.move(src, srcStart)
		w.streamWhole(n, w.tileVectors, []reg{src, shift}, func(c cursor) {
			copyVector(c)
			if c.index == w.tileVectors-1 {
				w.addReg(dst, dstPanel)
			}
		})
		w.stream(n, spare, 1, []reg{dst, src, shift}, copyVector)
		w.addReg(dstStart, dstRow)
		w.addReg(srcStart, srcRow)
	})
}

// transpose turns squares of one vector's width, less a shift, in registers:
// first the elements within each 128-bit block, then the blocks.
func transpose(w *writer) {
	n, dst, src, shift := w.word("n"), w.word("dst"), w.word("src"), w.word("shift")
	dstRow, srcRow, row := w.stride("dstRow"), w.stride("srcRow"), w.newReg()
	rows, spare := w.newVecs(w.lanes()), w.newVec()
	perBlock, blocks := 16/w.size, w.vectorBytes/16

	// exchange renames registers, so one spare is enough and nothing is moved.
	exchange := func(shuffle func(first, second, a, b vec), a, b vec) (first, second vec) {
		first, second, spare = spare, b, a
		shuffle(first, second, a, b)
		return first, second
	}
	w.streamWhole(n, 1, []reg{src, shift}, func(cursor) {
		w.load(spare, at(shift))
		w.move(row, src)
		for _, v := range rows {
			w.load(v, at(row))
			w.arith(sub, v, v, spare)
			w.addReg(row, srcRow)
		}
		for group := 0; group < len(rows); group += perBlock {
			for range log2(perBlock) {
				old := append([]vec(nil), rows[group:group+perBlock]...)
				for i := range perBlock / 2 {
					rows[group+2*i], rows[group+2*i+1] = exchange(w.zip, old[i], old[i+perBlock/2])
				}
			}
		}
		for range log2(blocks) {
			old := append([]vec(nil), rows...)
			for i := range blocks / 2 {
				for j := range perBlock {
					rows[i*perBlock+j], rows[(i+blocks/2)*perBlock+j] =
						exchange(w.unzipBlocks, old[2*i*perBlock+j], old[(2*i+1)*perBlock+j])
				}
			}
		}
		for _, v := range rows {
			w.store(at(dst), v)
			w.addReg(dst, dstRow)
		}
	})
}
