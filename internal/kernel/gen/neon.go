package main

import "fmt"

// neon is the back end for arm64. Beyond the machine's registers it uses R13
// for addresses, R14 for the length of the tail and V31 for its mask.
type neon struct{ *listing }

// Go's assembler has no mnemonics for these.
var neonOpcodes = map[operation]uint32{
	add: 0x4e20d400, sub: 0x4ea0d400, mul: 0x6e20dc00, div: 0x6e20fc00, top: 0x4e20f400,
}

func (n neon) v(v vec) string { return fmt.Sprintf("V%d.%s", v, n.byPrecision("S4", "D2")) }

func (n neon) moveScalar() string { return n.byPrecision("FMOVS", "FMOVD") }

// memory spells a as a register and an offset, adding in the index first.
func (n neon) memory(a address) string {
	offset := a.offset
	a.offset = 0
	return fmt.Sprintf("%d(R%d)", offset, n.pointer(a))
}

// pointer returns a register that holds a.
func (n neon) pointer(a address) reg {
	if a.scale != 0 {
		n.emit("ADD R%d<<%d, R%d, R13", a.index, a.scale-1, a.base)
		a.base = 13
	}
	if a.offset != 0 {
		n.emit("ADD $%d, R%d, R13", a.offset, a.base)
		a.base = 13
	}
	return a.base
}

func (n neon) loadArgument(dst reg, name string) { n.emit("MOVD %s, R%d", n.slot(name), dst) }
func (n neon) loadIndex(dst, pointer reg)        { n.emit("MOVWU (R%d), R%d", pointer, dst) }
func (n neon) move(dst, src reg)                 { n.emit("MOVD R%d, R%d", src, dst) }
func (n neon) addReg(dst, src reg)               { n.emit("ADD R%d, R%d", src, dst) }
func (n neon) shiftLeft(dst reg, by int)         { n.emit("LSL $%d, R%d", by, dst) }
func (n neon) jump(label string)                 { n.emit("B %s", label) }
func (n neon) ret()                              { n.emit("RET") }

func (n neon) addConst(dst reg, amount int) {
	if amount < 0 {
		n.emit("SUB $%d, R%d", -amount, dst)
		return
	}
	n.emit("ADD $%d, R%d", amount, dst)
}

func (n neon) branch(r reg, c condition, value int, label string) {
	n.emit("CMP $%d, R%d", value, r)
	n.emit("B%s %s", c, label)
}

func (n neon) countDown(r reg, label string) {
	n.emit("SUBS $1, R%d", r)
	n.emit("BNE %s", label)
}

func (n neon) zero(dst vec) { n.emit("VMOVI $0, V%d.B16", dst) }

func (n neon) load(dst vec, a address) {
	if !a.partial {
		n.emit("FMOVQ %s, F%d", n.memory(a), dst)
		return
	}
	n.zero(dst)
	n.eachTailLane(a, dst, "VLD1.P %d(R13), %s")
}

func (n neon) store(a address, src vec) {
	if !a.partial {
		n.emit("FMOVQ F%d, %s", src, n.memory(a))
		return
	}
	n.eachTailLane(a, src, "VST1.P %[2]s, %[1]d(R13)")
}

// eachTailLane moves a partial vector lane by lane, as NEON has no masked moves.
func (n neon) eachTailLane(a address, v vec, transfer string) {
	if p := n.pointer(a); p != 13 {
		n.move(13, p)
	}
	done := n.newLabel("moved")
	for lane := range n.lanes() {
		if lane > 0 {
			n.branch(14, equal, lane, done)
		}
		n.emit(transfer, n.size, fmt.Sprintf("V%d.%s[%d]", v, n.byPrecision("S", "D"), lane))
	}
	n.place(done)
}

func (n neon) loadWidened(dst vec, a address) {
	n.emit("FMOVD %s, F%d", n.memory(a), dst)
	n.emit("WORD $%#08x // FCVTL V%[2]d.S2, V%[2]d.D2", 0x0e617800|uint32(dst<<5|dst), dst)
}

func (n neon) storeNarrowed(a address, src vec) {
	n.emit("WORD $%#08x // FCVTN V%[2]d.D2, V%[2]d.S2", 0x0e616800|uint32(src<<5|src), src)
	n.emit("FMOVD F%d, %s", src, n.memory(a))
}

func (n neon) broadcast(dst vec, a address) { n.emit("VLD1R (R%d), [%s]", n.pointer(a), n.v(dst)) }

func (n neon) broadcastArgument(dst vec, name string) {
	n.emit("%s %s, F%d", n.moveScalar(), n.slot(name), dst)
	n.emit("VDUP V%d.%s[0], %s", dst, n.byPrecision("S", "D"), n.v(dst))
}

func (n neon) prefetch(a address) { n.emit("PRFM (R%d), PLDL1KEEP", n.pointer(a)) }

func (n neon) arith(op operation, dst, a, b vec) {
	word := neonOpcodes[op] | uint32(n.size/8)<<22 | uint32(b<<16|a<<5|dst)
	n.emit("WORD $%#08x // VF%s %s, %s, %s", word, op, n.v(b), n.v(a), n.v(dst))
}

func (n neon) mulAdd(dst, a, b vec) { n.emit("VFMLA %s, %s, %s", n.v(b), n.v(a), n.v(dst)) }

func (n neon) reduce(op operation, v, spare vec) {
	for bytes := 8; bytes >= n.size; bytes /= 2 {
		n.emit("VEXT $%d, V%[2]d.B16, V%[2]d.B16, V%[3]d.B16", bytes, v, spare)
		n.arith(op, v, v, spare)
	}
}

func (n neon) returnReduced(name string, op operation, v, spare vec) {
	n.reduce(op, v, spare)
	n.emit("%s F%d, %s", n.moveScalar(), v, n.slot(name))
}

func (n neon) setTail(lanes, spare reg) {
	n.move(14, lanes)
	n.emit("MOVD $masks<>+32(SB), R%d", spare)
	n.emit("SUB R14<<%d, R%d", n.sizeShift(), spare)
	n.emit("FMOVQ (R%d), F31", spare)
}

func (n neon) keepTail(v vec) { n.emit("VAND V31.B16, V%[1]d.B16, V%[1]d.B16", v) }

func (n neon) zip(low, high, a, b vec) {
	n.emit("VZIP1 %s, %s, %s", n.v(b), n.v(a), n.v(low))
	n.emit("VZIP2 %s, %s, %s", n.v(b), n.v(a), n.v(high))
}

func (n neon) unzipBlocks(_, _, _, _ vec) { panic("gen: a NEON vector is a single block") }
