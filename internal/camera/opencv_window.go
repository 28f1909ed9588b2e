//go:build gocv

package camera

import (
	"fmt"
	"image"
	"os"
	"runtime"
	"time"

	"gocv.io/x/gocv"
)

type gocvWindow struct {
	window *gocv.Window
	bgr    gocv.Mat
	size   image.Point // of the last picture
	// Some toolkits never call a window visible, so one counts as closed only
	// if it once was.
	wasVisible bool
}

func (gocvBackend) openWindow(title string) (window, error) {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, fmt.Errorf("%w: there is no display (DISPLAY is not set)", ErrDisplay)
	}
	if !survives(windowTrial, title) {
		return nil, fmt.Errorf("%w: the display does not answer (DISPLAY is %q), or this OpenCV was built without windows", ErrDisplay, os.Getenv("DISPLAY"))
	}
	return &gocvWindow{window: gocv.NewWindow(title), bgr: gocv.NewMat()}, nil
}

func (w *gocvWindow) show(picture *image.RGBA, wait time.Duration) bool {
	if size := picture.Rect.Size(); size != w.size {
		const widest, tallest = 1280, 800
		scale := min(1, widest/float64(size.X), tallest/float64(size.Y))
		w.window.ResizeWindow(int(scale*float64(size.X)), int(scale*float64(size.Y)))
		w.size = size
	}
	toBGR(picture, &w.bgr)
	w.window.IMShow(w.bgr)

	const escape = 27
	if key := w.window.WaitKey(max(1, int(wait.Milliseconds()))); key == 'q' || key == 'Q' || key == escape {
		return false
	}
	visible := w.window.GetWindowProperty(gocv.WindowPropertyVisible) >= 1
	closed := w.wasVisible && !visible
	w.wasVisible = w.wasVisible || visible
	return !closed
}

func (w *gocvWindow) close() {
	_ = w.window.Close()
	_ = w.bgr.Close()
}
