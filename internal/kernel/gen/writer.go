package main

// A writer adds register allocation and loops to a machine.
type writer struct {
	*listing
	machine
	regs reg
	vecs vec
}

func (w *writer) newReg() reg {
	w.regs++
	return w.regs - 1
}

func (w *writer) newVec() vec {
	w.vecs++
	return w.vecs - 1
}

func (w *writer) newVecs(n int) []vec {
	vs := make([]vec, n)
	for i := range vs {
		vs[i] = w.newVec()
	}
	return vs
}

func (w *writer) zeroVecs(n int) []vec {
	vs := w.newVecs(n)
	for _, v := range vs {
		w.zero(v)
	}
	return vs
}

// word loads a pointer or a count into a new register.
func (w *writer) word(name string) reg {
	r := w.newReg()
	w.loadArgument(r, name)
	return r
}

// stride loads a distance in elements into a new register, as bytes.
func (w *writer) stride(name string) reg {
	r := w.newReg()
	w.loadStride(r, name)
	return r
}

func (w *writer) loadStride(dst reg, name string) {
	w.loadArgument(dst, name)
	w.shiftLeft(dst, w.sizeShift())
}

// scalar loads a number into every lane of a new register.
func (w *writer) scalar(name string) vec {
	v := w.newVec()
	w.broadcastArgument(v, name)
	return v
}

// whileAtLeast repeats body, taking step from n each time, while n >= step.
func (w *writer) whileAtLeast(n reg, step int, body func()) {
	loop, done := w.newLabel("loop"), w.newLabel("done")
	w.branch(n, less, step, done)
	w.place(loop)
	body()
	w.addConst(n, -step)
	w.branch(n, atLeast, step, loop)
	w.place(done)
}

// A cursor is the position of one vector within a pass of a loop.
type cursor struct {
	index, offset int
	partial       bool
}

func (c cursor) of(pointer reg) address {
	return address{base: pointer, offset: c.offset, partial: c.partial}
}

// stream calls body for each vector of n elements: several at a time, then
// singly, then once for a partial vector. It advances the pointers and
// consumes n.
func (w *writer) stream(n, spare reg, unroll int, pointers []reg, body func(cursor)) {
	if unroll > 1 {
		w.streamWhole(n, unroll, pointers, body)
	}
	w.streamWhole(n, 1, pointers, body)
	done := w.newLabel("done")
	w.branch(n, equal, 0, done)
	w.setTail(n, spare)
	body(cursor{partial: true})
	w.place(done)
}

func (w *writer) streamWhole(n reg, unroll int, pointers []reg, body func(cursor)) {
	w.whileAtLeast(n, unroll*w.lanes(), func() {
		for i := range unroll {
			body(cursor{index: i, offset: i * w.vectorBytes})
		}
		for _, p := range pointers {
			w.addConst(p, unroll*w.vectorBytes)
		}
	})
}

// returnCombined reduces every lane of the accumulators to the named result.
func (w *writer) returnCombined(name string, op operation, accumulators []vec, spare vec) {
	for n := len(accumulators) / 2; n > 0; n /= 2 {
		for i := range n {
			w.arith(op, accumulators[i], accumulators[i], accumulators[i+n])
		}
	}
	w.returnReduced(name, op, accumulators[0], spare)
}

// abs replaces v by max(v, 0-v), which keeps a NaN on every back end.
func (w *writer) abs(v, zero, spare vec) {
	w.arith(sub, spare, zero, v)
	w.arith(top, v, v, spare)
}
