//go:build gocv

package camera

import (
	"fmt"
	"image"
	"os"
	"runtime"
	"sync"
	"time"

	"gocv.io/x/gocv"
)

// A toolkit belongs for ever to the thread that opened its first window; from
// any other, Qt deadlocks. So one goroutine, bound to its thread, makes every call.
var windowCalls = sync.OnceValue(func() chan<- func() {
	calls := make(chan func())
	go func() {
		runtime.LockOSThread()
		for call := range calls {
			call()
		}
	}()
	return calls
})

// macOS accepts only the process's first thread, so there main is kept on it.
func init() {
	if runtime.GOOS == "darwin" {
		runtime.LockOSThread()
	}
}

func onWindowThread(call func()) {
	if runtime.GOOS == "darwin" {
		call()
		return
	}
	done := make(chan struct{})
	windowCalls() <- func() {
		call()
		close(done)
	}
	<-done
}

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
	w := &gocvWindow{bgr: gocv.NewMat()}
	onWindowThread(func() { w.window = gocv.NewWindow(title) })
	return w, nil
}

func (w *gocvWindow) show(picture *image.RGBA, wait time.Duration) (more bool) {
	onWindowThread(func() { more = w.update(picture, wait) })
	return more
}

func (w *gocvWindow) update(picture *image.RGBA, wait time.Duration) bool {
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
	onWindowThread(func() { _ = w.window.Close() })
	_ = w.bgr.Close()
}
