// Package cameratest films painted faces for tests. They are lifelike enough
// for Haar cascades, and the same on every run.
package cameratest

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"math/cmplx"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Person is a face's proportions, in half-widths of the head from its centre.
type Person struct {
	eyeGap, browSlant, browWeight    float64
	noseEnd, mouthRow, mouthWidth    float64
	smile, moustache, chin, hairline float64
}

// Two people to tell apart.
var (
	Owner    = Person{eyeGap: 0.84, browSlant: 0.25, browWeight: 0.055, noseEnd: 0.36, mouthRow: 0.7, mouthWidth: 0.38, smile: 0.5, chin: 1.35, hairline: -0.85}
	Stranger = Person{eyeGap: 0.78, browSlant: -0.3, browWeight: 0.1, noseEnd: 0.27, mouthRow: 0.76, mouthWidth: 0.28, smile: -0.9, moustache: 0.5, chin: 1.2, hairline: -0.7}
)

// A Head is a person somewhere in a frame.
type Head struct {
	Person
	Centre complex128 // x + iy, in pixels
	Radius float64    // half its width
}

// Film returns frames of 320x240 in which the heads sway, tilt and talk, from
// the moment start on.
func Film(start, frames int, heads ...Head) []*image.Gray {
	film := make([]*image.Gray, frames)
	for i := range film {
		t := float64(start + i)
		film[i] = image.NewGray(image.Rect(0, 0, 320, 240))
		for k := range film[i].Pix {
			film[i].Pix[k] = uint8(110 + k/320/6)
		}
		for _, h := range heads {
			h.paint(film[i], t)
		}
	}
	return film
}

func (h Head) paint(frame *image.Gray, t float64) {
	centre := h.Centre + complex(6*math.Sin(t/7), 3*math.Sin(t/5))
	pose := cmplx.Rect(h.Radius, 0.1*math.Sin(t/6))
	h.smile += 0.4 * math.Sin(t/3)
	turn, reach := 0.07*math.Sin(t/4), int(1.7*h.Radius)
	r := image.Rect(-reach, -reach, reach, reach).Add(image.Pt(int(real(centre)), int(imag(centre)))).Intersect(frame.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			p, pixel := (complex(float64(x), float64(y))-centre)/pose, &frame.Pix[frame.PixOffset(x, y)]
			inside := min(max(20*(1-math.Hypot(real(p), imag(p)/h.chin)), 0), 1)
			*pixel = uint8(inside*h.shade(real(p)-turn, imag(p)) + (1-inside)*float64(*pixel))
		}
	}
}

func (p Person) shade(x, y float64) float64 {
	shade := 205 - 45*x*x
	darken := func(depth, dx, dy, width, height float64) {
		shade *= 1 - depth*math.Exp(-dx*dx/(width*width)-dy*dy/(height*height))
	}
	const eyeRow = -0.2
	fromEye := math.Abs(x) - p.eyeGap/2
	darken(0.33, fromEye, y-eyeRow+0.04, 0.3, 0.19)                             // socket
	darken(0.55, fromEye, y-eyeRow+0.04-1.5*fromEye*fromEye, 0.19, 0.035)       // lid
	darken(0.85, fromEye, y-eyeRow, 0.08, 0.07)                                 // iris
	darken(0.6, fromEye, y-eyeRow+0.24-p.browSlant*fromEye, 0.25, p.browWeight) // brow
	darken(0.12, math.Abs(x)-0.19, y-p.noseEnd+0.15, 0.06, 0.2)                 // side of the nose
	darken(0.5, math.Abs(x)-0.1, y-p.noseEnd, 0.1, 0.055)                       // nostril
	darken(p.moustache, x, y-p.mouthRow+0.19-0.8*x*x, 0.45, 0.07)
	darken(0.55, x, y-p.mouthRow+p.smile*x*x, p.mouthWidth, 0.06)
	return shade * (1 - 0.75/(1+math.Exp(25*(y-p.hairline-0.25*x*x))))
}

func encode(t testing.TB, frame *image.Gray) []byte {
	t.Helper()
	var encoded bytes.Buffer
	require.NoError(t, jpeg.Encode(&encoded, frame, &jpeg.Options{Quality: 90}))
	return encoded.Bytes()
}

// Video saves frames as a Motion JPEG file in a temporary folder, and returns its path.
func Video(t testing.TB, frames []*image.Gray) string {
	t.Helper()
	var video []byte
	for _, frame := range frames {
		video = append(video, encode(t, frame)...)
	}
	path := filepath.Join(t.TempDir(), "film.mjpeg")
	require.NoError(t, os.WriteFile(path, video, 0o600))
	return path
}

// Stream serves frames on loopback as a network camera would, and returns the URL.
func Stream(t testing.TB, frames []*image.Gray) string {
	t.Helper()
	var parts []byte
	for _, frame := range frames {
		picture := encode(t, frame)
		parts = fmt.Appendf(parts, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", len(picture), picture)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=frame")
		_, _ = w.Write(parts)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/live"
}
