package main

import (
	"bytes"
	"fmt"
	"math/bits"
	"strings"
)

type (
	reg int // one of 13 integer registers
	vec int // a vector register; the back end keeps the last one for the tail mask
)

// An address is base + index*scale + offset bytes; a scale of 0 means no
// index. A partial access touches only the lanes chosen by setTail, and loads
// zeros into the others.
type address struct {
	base, index   reg
	scale, offset int
	partial       bool
}

func at(base reg) address { return address{base: base} }

// step returns the address i strides further on, for i of 0, 1 or 2.
func (a address) step(stride reg, i int) address {
	a.index, a.scale = stride, i
	return a
}

// The values of these constants are their x86 mnemonics.
type (
	operation string
	condition string
)

const (
	add operation = "ADD"
	sub operation = "SUB"
	mul operation = "MUL"
	div operation = "DIV"
	top operation = "MAX"

	less     condition = "LT"
	equal    condition = "EQ"
	notEqual condition = "NE"
	atLeast  condition = "GE"
)

// A machine is what a kernel may ask of an instruction set. Destinations come
// first.
type machine interface {
	loadArgument(dst reg, name string)
	loadIndex(dst, pointer reg) // an unsigned 32-bit number
	move(dst, src reg)
	addReg(dst, src reg)
	addConst(dst reg, n int)
	shiftLeft(dst reg, n int)
	branch(r reg, c condition, n int, label string)
	countDown(r reg, label string) // decrement r and branch unless it is zero
	jump(label string)
	ret()

	zero(dst vec)
	load(dst vec, a address)
	loadWidened(dst vec, a address) // float32 in memory to float64 lanes
	store(a address, src vec)
	storeNarrowed(a address, src vec) // float64 lanes to float32 in memory; it spoils src
	broadcast(dst vec, a address)
	broadcastArgument(dst vec, name string)
	prefetch(a address)

	arith(op operation, dst, a, b vec)
	mulAdd(dst, a, b vec)              // dst += a*b
	reduce(op operation, v, spare vec) // combine the lanes of v, and put the result in each
	returnReduced(name string, op operation, v, spare vec)

	setTail(lanes, spare reg)
	keepTail(v vec) // zero the lanes past the tail

	zip(low, high, a, b vec)         // interleave the elements of each 128-bit block
	unzipBlocks(even, odd, a, b vec) // de-interleave the 128-bit blocks
}

// maskTable is 32 bytes of ones, then 32 of zeros: a window on it is a mask.
const maskTable = `
DATA masks<>+0(SB)/8, $-1
DATA masks<>+8(SB)/8, $-1
DATA masks<>+16(SB)/8, $-1
DATA masks<>+24(SB)/8, $-1
GLOBL masks<>(SB), RODATA|NOPTR, $64
`

// A listing is the text of one routine in the making.
type listing struct {
	target
	out     *bytes.Buffer
	size    int            // bytes in an element
	offsets map[string]int // of arguments and results in the frame
	labels  int
}

func (l *listing) emit(format string, args ...any) {
	fmt.Fprintf(l.out, "\t"+format+"\n", args...)
}

func (l *listing) lanes() int { return l.vectorBytes / l.size }

func (l *listing) sizeShift() int { return log2(l.size) }

func log2(powerOfTwo int) int { return bits.TrailingZeros(uint(powerOfTwo)) }

// byPrecision picks the spelling for the current element size.
func (l *listing) byPrecision(single, double string) string {
	if l.size == 4 {
		return single
	}
	return double
}

func (l *listing) newLabel(purpose string) string {
	l.labels++
	return fmt.Sprint(purpose, l.labels)
}

func (l *listing) place(label string) { fmt.Fprintf(l.out, "%s:\n", label) }

func (l *listing) slot(name string) string {
	offset, ok := l.offsets[name]
	if !ok {
		panic("gen: no argument named " + name)
	}
	return fmt.Sprintf("%s+%d(FP)", name, offset)
}

// layOut assigns frame offsets by the rules of Go's stack-based calling
// convention, and returns the size of the frame.
func (l *listing) layOut(params, results string) (end int) {
	l.offsets = map[string]int{}
	for _, list := range []string{params, results} {
		var names []string
		alignment := 8 // each list starts on a word
		for field := range strings.SplitSeq(list, ", ") {
			name, kind, typed := strings.Cut(field, " ")
			names = append(names, name)
			if !typed {
				continue
			}
			size := 8
			if kind == "float32" {
				size = 4
			}
			for _, name := range names {
				alignment = max(alignment, size)
				end = (end + alignment - 1) / alignment * alignment
				l.offsets[name] = end
				end += size
				alignment = 0
			}
			names = nil
		}
	}
	return end
}
