//go:build !purego

package kernel

// Go requires NEON of every arm64 CPU.
func native() []family { return []family{{&neonF32, &neonF64}} }
