//go:build gocv

package camera

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"

	"gocv.io/x/gocv"
)

// OpenCV names the eyes as their owner would.
var cascadeFiles = [...]string{
	leftEye:     "haarcascade_righteye_2splits.xml",
	rightEye:    "haarcascade_lefteye_2splits.xml",
	frontalFace: "haarcascade_frontalface_alt2.xml",
}

type gocvCascades [len(cascadeFiles)]gocv.CascadeClassifier

func (gocvBackend) loadCascades(dir string) (cascades, error) {
	if dir != "" {
		if err := hasCascades(dir); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrCascade, err)
		}
		if !survives(cascadeTrial, dir) {
			return nil, fmt.Errorf("%w in %s: one of %s is damaged", ErrCascade, dir, strings.Join(cascadeFiles[:], ", "))
		}
		return readCascades(dir)
	}
	usual := installedCascadeDirs()
	for _, dir := range usual {
		if hasCascades(dir) == nil {
			return readCascades(dir)
		}
	}
	return nil, fmt.Errorf("%w: they are in none of %s; install them (Debian and Ubuntu: sudo apt-get install opencv-data), or set %s to the folder that holds %s",
		ErrCascade, strings.Join(usual, ", "), cascadesVariable, cascadeFiles[frontalFace])
}

func installedCascadeDirs() []string {
	var dirs []string
	for _, prefix := range []string{os.Getenv("CONDA_PREFIX"), "/usr/local", "/usr", "/opt/homebrew", "/opt/homebrew/opt/opencv@4", "/usr/local/opt/opencv@4"} {
		if prefix != "" {
			dirs = append(dirs, filepath.Join(prefix, "share", "opencv4", "haarcascades"))
		}
	}
	return dirs
}

func hasCascades(dir string) error {
	for _, name := range cascadeFiles {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// readCascades aborts on a file that is not well formed.
func readCascades(dir string) (cascades, error) {
	c := new(gocvCascades)
	for i := range c {
		c[i] = gocv.NewCascadeClassifier()
	}
	for i, name := range cascadeFiles {
		if path := filepath.Join(dir, name); !c[i].Load(path) {
			c.close()
			return nil, fmt.Errorf("%w: %s is unreadable", ErrCascade, path)
		}
	}
	return c, nil
}

func (c *gocvCascades) detect(what pattern, picture *image.Gray, s search) (found []image.Rectangle) {
	if s.smallest > s.largest { // OpenCV would try the nearest size that fits
		return nil
	}
	withMat(picture.Rect, gocv.MatTypeCV8UC1, picture.Pix, func(m gocv.Mat) {
		found = c[what].DetectMultiScaleWithParams(m, s.step, s.votes, 0, image.Pt(s.smallest, s.smallest), image.Pt(s.largest, s.largest))
	})
	return found
}

func (c *gocvCascades) close() {
	for i := range c {
		_ = c[i].Close()
	}
}
