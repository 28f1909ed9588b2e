package main

import "fmt"

// x86 is the back end for AVX2 with FMA and for AVX-512. It emits only VEX and
// EVEX encodings: mixing in legacy SSE stalls Intel's cores.
type x86 struct{ *listing }

var x86Registers = []string{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14"}

func (x x86) avx512() bool { return x.vectorBytes == 64 }

func (x x86) r(r reg) string { return x86Registers[r] }

func (x x86) v(v vec) string {
	if x.avx512() {
		return fmt.Sprint("Z", v)
	}
	return fmt.Sprint("Y", v)
}

func (x x86) memory(a address) string {
	text := "(" + x.r(a.base) + ")"
	if a.offset != 0 {
		text = fmt.Sprint(a.offset, text)
	}
	if a.scale != 0 {
		text += fmt.Sprintf("(%s*%d)", x.r(a.index), a.scale)
	}
	return text
}

func (x x86) packed() string { return x.byPrecision("PS", "PD") }
func (x x86) single() string { return x.byPrecision("SS", "SD") }

func (x x86) loadArgument(dst reg, name string) { x.emit("MOVQ %s, %s", x.slot(name), x.r(dst)) }
func (x x86) loadIndex(dst, pointer reg)        { x.emit("MOVL (%s), %s", x.r(pointer), x.r(dst)) }
func (x x86) move(dst, src reg)                 { x.emit("MOVQ %s, %s", x.r(src), x.r(dst)) }
func (x x86) addReg(dst, src reg)               { x.emit("ADDQ %s, %s", x.r(src), x.r(dst)) }
func (x x86) addConst(dst reg, n int)           { x.emit("ADDQ $%d, %s", n, x.r(dst)) }
func (x x86) shiftLeft(dst reg, n int)          { x.emit("SHLQ $%d, %s", n, x.r(dst)) }
func (x x86) jump(label string)                 { x.emit("JMP %s", label) }

func (x x86) branch(r reg, c condition, n int, label string) {
	x.emit("CMPQ %s, $%d", x.r(r), n)
	x.emit("J%s %s", c, label)
}

func (x x86) countDown(r reg, label string) {
	x.emit("DECQ %s", x.r(r))
	x.emit("JNE %s", label)
}

func (x x86) ret() {
	x.emit("VZEROUPPER")
	x.emit("RET")
}

func (x x86) zero(dst vec) { x.emit("VXORPS X%[1]d, X%[1]d, X%[1]d", dst) }

func (x x86) load(dst vec, a address) {
	switch {
	case !a.partial:
		x.emit("VMOVU%s %s, %s", x.packed(), x.memory(a), x.v(dst))
	case x.avx512():
		x.emit("VMOVU%s.Z %s, K1, %s", x.packed(), x.memory(a), x.v(dst))
	default:
		x.emit("VMASKMOV%s %s, Y15, %s", x.packed(), x.memory(a), x.v(dst))
	}
}

func (x x86) store(a address, src vec) {
	switch {
	case !a.partial:
		x.emit("VMOVU%s %s, %s", x.packed(), x.v(src), x.memory(a))
	case x.avx512():
		x.emit("VMOVU%s %s, K1, %s", x.packed(), x.v(src), x.memory(a))
	default:
		x.emit("VMASKMOV%s %s, Y15, %s", x.packed(), x.v(src), x.memory(a))
	}
}

func (x x86) loadWidened(dst vec, a address) { x.emit("VCVTPS2PD %s, %s", x.memory(a), x.v(dst)) }

func (x x86) storeNarrowed(a address, src vec) {
	convert, half := "VCVTPD2PSY", fmt.Sprint("X", src)
	if x.avx512() {
		convert, half = "VCVTPD2PS", fmt.Sprint("Y", src)
	}
	x.emit("%s %s, %s", convert, x.v(src), half)
	x.emit("VMOVUPS %s, %s", half, x.memory(a))
}

func (x x86) broadcast(dst vec, a address) {
	x.emit("VBROADCAST%s %s, %s", x.single(), x.memory(a), x.v(dst))
}

func (x x86) broadcastArgument(dst vec, name string) {
	x.emit("VBROADCAST%s %s, %s", x.single(), x.slot(name), x.v(dst))
}

func (x x86) prefetch(a address) { x.emit("PREFETCHT0 %s", x.memory(a)) }

func (x x86) arith(op operation, dst, a, b vec) {
	x.emit("V%s%s %s, %s, %s", op, x.packed(), x.v(b), x.v(a), x.v(dst))
}

func (x x86) mulAdd(dst, a, b vec) { x.arith("FMADD231", dst, a, b) }

func (x x86) reduce(op operation, v, spare vec) {
	// Each shuffle exchanges neighbouring groups of lanes, half as wide as the last one's.
	shuffles := []string{"VPERM2F128 $1, %[1]s, %[1]s, %[2]s"}
	if x.avx512() {
		shuffles = []string{"VSHUFF64X2 $0x4e, %[1]s, %[1]s, %[2]s", "VSHUFF64X2 $0xb1, %[1]s, %[1]s, %[2]s"}
	}
	shuffles = append(shuffles, "VPERMILPS $0x4e, %s, %s")
	if x.size == 4 {
		shuffles = append(shuffles, "VPERMILPS $0xb1, %s, %s")
	}
	for _, shuffle := range shuffles {
		x.emit(shuffle, x.v(v), x.v(spare))
		x.arith(op, v, v, spare)
	}
}

func (x x86) returnReduced(name string, op operation, v, spare vec) {
	fold := func(shuffle, width string) {
		x.emit(shuffle, v, spare)
		x.emit("V%s%s %[3]s%[4]d, %[3]s%[5]d, %[3]s%[5]d", op, x.packed(), width, spare, v)
	}
	if x.avx512() {
		fold("VEXTRACTF64X4 $1, Z%d, Y%d", "Y")
	}
	fold("VEXTRACTF128 $1, Y%d, X%d", "X")
	fold("VPERMILPD $1, X%d, X%d", "X")
	if x.size == 4 {
		fold("VMOVSHDUP X%d, X%d", "X")
	}
	x.emit("VMOV%s X%d, %s", x.single(), v, x.slot(name))
}

func (x x86) setTail(lanes, spare reg) {
	if x.avx512() {
		x.emit("MOVQ $-1, %s", x.r(spare))
		x.emit("BZHIQ %s, %[2]s, %[2]s", x.r(lanes), x.r(spare))
		x.emit("KMOVW %s, K1", x.r(spare))
		return
	}
	x.emit("LEAQ masks<>+32(SB), %s", x.r(spare))
	x.emit("NEGQ %s", x.r(lanes))
	x.emit("VMOVUPS %s, Y15", x.memory(address{base: spare, index: lanes, scale: x.size}))
	x.emit("NEGQ %s", x.r(lanes))
}

func (x x86) keepTail(v vec) {
	if x.avx512() {
		x.emit("VMOVA%s.Z %[2]s, K1, %[2]s", x.packed(), x.v(v))
		return
	}
	x.emit("VANDPS Y15, %[1]s, %[1]s", x.v(v))
}

func (x x86) zip(low, high, a, b vec) {
	x.arith("UNPCKL", low, a, b)
	x.arith("UNPCKH", high, a, b)
}

func (x x86) unzipBlocks(even, odd, a, b vec) {
	pickEven, pickOdd := "VPERM2F128 $0x20", "VPERM2F128 $0x31"
	if x.avx512() {
		pickEven, pickOdd = "VSHUFF64X2 $0x88", "VSHUFF64X2 $0xdd"
	}
	x.emit("%s, %s, %s, %s", pickEven, x.v(b), x.v(a), x.v(even))
	x.emit("%s, %s, %s, %s", pickOdd, x.v(b), x.v(a), x.v(odd))
}
