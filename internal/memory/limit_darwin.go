package memory

import (
	"encoding/binary"
	"math"
	"syscall"
)

func systemLimit() uint64 {
	raw, err := syscall.Sysctl("hw.memsize")
	if err != nil {
		return math.MaxUint64
	}
	var size [8]byte // Sysctl takes the integer for a string, and drops its last zero
	copy(size[:], raw)
	return binary.LittleEndian.Uint64(size[:])
}
