//go:build !darwin && !purego

package kernel

func darwinRelease() (release string, isDarwin bool) { return "", false }
