//go:build !gocv

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCameraCommandsSayWhatToInstall(t *testing.T) {
	for _, args := range [][]string{{"enroll", "0", "--name", "me", "--into", t.TempDir()}, {"watch", "no-such-model.npz", "0"}} {
		stderr := mustRefuse(t, append([]string{"faces"}, args...)...)
		assert.Contains(t, stderr, "Install OpenCV 4")
		assert.Contains(t, stderr, "go install -tags gocv ./cmd/subspace")
	}
}
