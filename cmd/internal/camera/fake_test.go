package camera

import (
	"bufio"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/pca/eigenface"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// These tests stand in for OpenCV. A face is a bright, patterned square with two
// black eyes on a dark wall, and the cascades are searches for such blobs.

const wallShade = 40

type toy struct {
	person uint64 // seeds the pattern
	box
	mood   float64 // changes the pattern a little
	hidden int     // eyes
}

func toyAt(person uint64, x, y, width float64) toy {
	return toy{person: person, box: box{complex(x, y), width}}
}

func scene(toys ...toy) *image.Gray {
	gray := image.NewGray(image.Rect(0, 0, 200, 150))
	draw.Draw(gray, gray.Rect, image.NewUniform(color.Gray{wallShade}), image.Point{}, draw.Src)
	for _, t := range toys {
		random := rand.New(rand.NewPCG(t.person, 1))
		var waves [4]point
		for i := range waves {
			waves[i] = cmplx.Rect(18+10*random.Float64(), 2*math.Pi*random.Float64())
		}
		r := t.rectangle().Intersect(gray.Rect)
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				p, shade := t.offset(complex(float64(x)+0.5, float64(y)+0.5)), 175.0
				for i, wave := range waves {
					shade += 19 * math.Sin(real(wave*p)+float64(i/3)*t.mood)
				}
				if cmplx.Abs(p-usualEyes[leftEye]) < 0.035 && t.hidden < 2 || cmplx.Abs(p-usualEyes[rightEye]) < 0.035 && t.hidden < 1 {
					shade = 0
				}
				gray.SetGray(x, y, color.Gray{uint8(shade)})
			}
		}
	}
	return gray
}

// film returns count frames of whatever each shows.
func film(count int, each func(i int) []toy) []*image.Gray {
	frames := make([]*image.Gray, count)
	for i := range frames {
		frames[i] = scene(each(i)...)
	}
	return frames
}

// blobs returns the bounds of the connected sets of pixels that are inside.
func blobs(gray *image.Gray, inside func(uint8) bool) []image.Rectangle {
	var found []image.Rectangle
	visited := make([]bool, len(gray.Pix))
	for start := range gray.Pix {
		var r image.Rectangle
		for todo := []int{start}; len(todo) > 0; {
			i := todo[len(todo)-1]
			if todo = todo[:len(todo)-1]; i < 0 || i >= len(visited) || visited[i] || !inside(gray.Pix[i]) {
				continue
			}
			visited[i] = true
			r = r.Union(image.Rect(0, 0, 1, 1).Add(image.Pt(i%gray.Stride, i/gray.Stride)))
			todo = append(todo, i-1, i+1, i-gray.Stride, i+gray.Stride)
		}
		if !r.Empty() {
			found = append(found, r)
		}
	}
	return found
}

type fakeBackend struct {
	frames  []*image.Gray
	claimed int           // the stated number of frames
	hold    chan struct{} // if not nil, the source then stalls until it is closed

	noDisplay, noCodec bool
	diskRoom           int // if not 0, frames after this many are lost
	quitAfter          int // if not 0, the user quits after this many frames

	sweeps, shown int
	encoded       []*image.RGBA
}

func (b *fakeBackend) loadCascades(string) (cascades, error) { return b, nil }

func (b *fakeBackend) detect(what pattern, gray *image.Gray, s search) (found []image.Rectangle) {
	if what != frontalFace {
		return blobs(gray, func(v uint8) bool { return v < wallShade-10 })
	}
	if s.votes > 20 { // every blob has this many hits
		return nil
	}
	if s.step > 1.1 {
		b.sweeps++
	}
	for _, r := range blobs(gray, func(v uint8) bool { return v > 2*wallShade }) {
		if r.Dx() >= s.smallest && r.Dx() <= s.largest && max(r.Dx()-r.Dy(), r.Dy()-r.Dx()) <= 2 {
			found = append(found, r)
		}
	}
	return found
}

func (b *fakeBackend) openWindow(string) (window, error) {
	if b.noDisplay {
		return nil, ErrDisplay
	}
	return b, nil
}

func (b *fakeBackend) show(*image.RGBA, time.Duration) bool {
	b.shown++
	return b.shown != b.quitAfter
}

func (b *fakeBackend) close() {}

// A fake video file has a line for each frame.
const fakeFrame = "frame\n"

func (b *fakeBackend) openVideo(s Source) (videoDecoder, error) {
	if s.address == fakeCamera.address || s.address == fakeVideo.address {
		return &fakeDecoder{b.frames, b.claimed, b.hold}, nil
	}
	draft, err := os.ReadFile(s.address)
	return &fakeDecoder{frames: b.frames[:strings.Count(string(draft), fakeFrame)]}, err
}

var (
	fakeCamera = Source{kind: device, address: "0"}
	fakeVideo  = Source{kind: video, address: "clip.mp4"}
)

type fakeDecoder struct {
	frames  []*image.Gray
	claimed int
	hold    chan struct{}
}

func (d *fakeDecoder) read() (frame, error) {
	if len(d.frames) == 0 {
		if d.hold != nil {
			<-d.hold
		}
		return frame{}, io.EOF
	}
	f := frame{gray: d.frames[0], color: image.NewRGBA(d.frames[0].Rect)}
	draw.Draw(f.color, f.color.Rect, f.gray, image.Point{}, draw.Src)
	d.frames = d.frames[1:]
	return f, nil
}

// claims gives a rate so low that no live frame is ever late, and repeated.
func (d *fakeDecoder) claims() (float64, int) {
	if d.hold != nil {
		return 0.01, 0
	}
	return 30, d.claimed
}

func (d *fakeDecoder) seek(frame int) { d.frames = d.frames[min(frame, len(d.frames)):] }
func (d *fakeDecoder) close()         {}

type fakeEncoder struct {
	*fakeBackend
	file *os.File
	out  *bufio.Writer
}

func (b *fakeBackend) createVideo(path, codec string, _ float64, _ image.Point) (encoder, error) {
	if b.noCodec {
		return nil, fmt.Errorf("no %s", codec)
	}
	file, err := os.Create(path)
	return fakeEncoder{b, file, bufio.NewWriter(file)}, err
}

func (e fakeEncoder) write(picture *image.RGBA) {
	if e.diskRoom == 0 || len(e.encoded) < e.diskRoom {
		e.encoded = append(e.encoded, picture)
		_, _ = e.out.WriteString(fakeFrame)
	}
}

func (e fakeEncoder) close() {
	_ = e.out.Flush()
	_ = e.file.Close()
}

// toyModel knows toys by their look.
type toyModel map[string]look

func toyLook(person uint64) look {
	t := toyAt(person, 100, 75, 60)
	return lookOf(align(scene(t), eyes{t.at(usualEyes[leftEye]), t.at(usualEyes[rightEye])}, cropWidth, cropHeight))
}

func (toyModel) Size() (int, int) { return cropWidth, cropHeight }

func (m toyModel) Identify(crop imageset.Image) (eigenface.Match, error) {
	best, seen := eigenface.Match{Score: math.Inf(1)}, lookOf(crop)
	for name, known := range m {
		if score := 1 - float64(known.likeness(seen)); score < best.Score {
			best = eigenface.Match{Name: name, Known: score < 0.2, Score: score}
		}
	}
	return best, nil
}

// notebook collects notes.
type notebook []string

func (n *notebook) add(note string) { *n = append(*n, note) }

func (n *notebook) String() string { return strings.Join(*n, "\n") }

func writePNG(t *testing.T, dir, name string, picture image.Image) string {
	t.Helper()
	path := filepath.Join(dir, name)
	file, err := os.Create(path)
	require.NoError(t, err)
	require.NoError(t, png.Encode(file, picture))
	require.NoError(t, file.Close())
	return path
}

func mustParse(t testing.TB, args ...string) Source {
	t.Helper()
	sources, err := ParseSources(args...)
	require.NoError(t, err)
	require.Len(t, sources, 1)
	return sources[0]
}
