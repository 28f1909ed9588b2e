//go:build gocv

package camera

import (
	"context"
	"os"
	"os/exec"
	"time"

	"gocv.io/x/gocv"
)

// Some calls abort for reasons that cannot be checked beforehand: a display
// that refuses us, an OpenCV built without windows, a damaged cascade. They are
// first tried in a copy of this process, which is told by one of these
// environment variables to do that and nothing else.
const (
	windowTrial  = "SUBSPACE_TRY_WINDOW"
	cascadeTrial = "SUBSPACE_TRY_CASCADES"
)

func init() {
	if title := os.Getenv(windowTrial); title != "" {
		_ = gocv.NewWindow(title).Close()
		os.Exit(0)
	}
	if dir := os.Getenv(cascadeTrial); dir != "" {
		_, _ = readCascades(dir)
		os.Exit(0)
	}
}

// survives reports whether a copy of this process gets through a trial.
func survives(trial, argument string) bool {
	self, err := os.Executable()
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	child := exec.CommandContext(ctx, self)
	child.Env = append(os.Environ(), trial+"="+argument)
	return child.Run() == nil
}
