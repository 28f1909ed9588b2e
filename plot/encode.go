package plot

import (
	"bytes"
	"errors"
	"image"
	"image/gif"
	"image/png"
	"io"
	"sync"
	"time"

	"github.com/subspace/subspace/internal/parallel"
)

// pngBuffers keeps compressors, each of which is a megabyte to set up.
type pngBuffers struct{ pool sync.Pool }

func (p *pngBuffers) Put(b *png.EncoderBuffer) { p.pool.Put(b) }

func (p *pngBuffers) Get() *png.EncoderBuffer {
	b, _ := p.pool.Get().(*png.EncoderBuffer)
	return b
}

var pngEncoder = png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: new(pngBuffers)}

// WritePNG draws a figure and writes it as a PNG, in 256 colours unless that would show.
func WritePNG(w io.Writer, f Figure) error {
	d := f.arrange(false)
	if err := checkSize(d.size); err != nil {
		return err
	}
	c := borrowCanvas(d.size)
	defer c.release()
	d.paint(c)
	if img, faithful := quantize(c, c.Rect); faithful {
		return pngEncoder.Encode(w, img)
	}
	return pngEncoder.Encode(w, c.RGBA)
}

// framesPerTask is how many frames one core draws in a row, each compared with the last.
const framesPerTask = 16

// WriteGIF draws figures as the frames of an endlessly looping GIF, all at the size of the
// largest. Each is shown for delay, in steps of 10 ms and for at least the 20 ms that browsers
// honour. Give plots fixed axes, and pictures a fixed [Scale], or they will jump about.
func WriteGIF(w io.Writer, frames []Figure, delay time.Duration) error {
	if len(frames) == 0 {
		return errors.New("plot: an animation needs at least one frame")
	}
	var bounds image.Rectangle
	drawings := make([]drawing, len(frames))
	movie := &gif.GIF{Image: make([]*image.Paletted, len(frames))}
	for i, f := range frames {
		drawings[i] = f.arrange(false)
		bounds = bounds.Union(image.Rectangle{Max: drawings[i].size})
		movie.Delay = append(movie.Delay, round(clamp(100*delay.Seconds(), 2, 65535)))
		movie.Disposal = append(movie.Disposal, gif.DisposalNone)
	}
	if err := checkSize(bounds.Max); err != nil {
		return err
	}
	parallel.For(ceilDiv(len(frames), framesPerTask), func(task int) {
		c, previous := borrowCanvas(bounds.Max), borrowCanvas(bounds.Max)
		defer c.release()
		defer previous.release()
		first := task * framesPerTask
		if first > 0 {
			drawings[first-1].paint(previous)
		}
		for i := first; i < min(first+framesPerTask, len(frames)); i++ {
			drawings[i].paint(c)
			changed := bounds
			if i > 0 {
				changed = difference(c, previous)
			}
			movie.Image[i], _ = quantize(c, changed)
			c, previous = previous, c
		}
	})
	return gif.EncodeAll(w, movie)
}

// difference returns a box, never empty, that holds every pixel in which a and b differ.
func difference(a, b canvas) image.Rectangle {
	var box image.Rectangle
	for y := range a.Rect.Dy() {
		p, q := a.row(a.Rect, y), b.row(b.Rect, y)
		if bytes.Equal(p, q) {
			continue
		}
		first, last := 4*box.Min.X, 4*box.Max.X-1
		if box.Empty() || !bytes.Equal(p[:first], q[:first]) || !bytes.Equal(p[last:], q[last:]) {
			for first = 0; p[first] == q[first]; {
				first++
			}
			for last = len(p) - 1; p[last] == q[last]; {
				last--
			}
		}
		box = box.Union(image.Rect(first/4, y, last/4+1, y+1))
	}
	if box.Empty() {
		return image.Rect(0, 0, 1, 1)
	}
	return box
}
