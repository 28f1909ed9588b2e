//go:build purego || !(amd64 || arm64)

package kernel

func native() []family { return nil }
