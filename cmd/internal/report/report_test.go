package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"html"
	"image"
	"io"
	"log"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/plot"
)

func Example() {
	page := New("Iris", "150 flowers, measured four ways.")
	s := page.Section("", "Variance")
	s.Answer("How many components matter?", "The first explains 92% of the variance.")
	s.Figure(plot.Plot{Layers: []plot.Layer{plot.Bars{Y: []float64{0.92, 0.05, 0.02, 0.01}}}},
		"Each component's share.", "Four bars, the first far the tallest.")

	var file strings.Builder
	if err := page.Write(&file); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Count(file.String(), "data:image/png"), "embedded figure")
	// Output: 1 embedded figure
}

func written(t *testing.T, p *Page) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, p.Write(&out))
	return out.String()
}

// matches returns the first group of each match.
func matches(pattern, page string) (groups []string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		groups = append(groups, m[1])
	}
	return groups
}

// everything uses one text in every place that takes one.
func everything(text string) *Page {
	p := New(text, text)
	for range 3 {
		s := p.Section(text, text)
		s.Heading(text)
		s.Text(text)
		s.Note(text)
		s.Answer(text, text)
		s.Steps(text, text)
		s.Facts(Fact{text, text})
		s.Table(Table{text, []string{text}, [][]string{{text}}})
		s.Figure(plot.Plot{Width: 10, Height: 10}, text, text)
		s.Sliders(Sliders{text, 1, []float64{1}, []Component{{text, []float64{1}, 1}}, []Preset{{text, []float64{1}}}})
	}
	return p
}

func TestTextStaysText(t *testing.T) {
	const markup = `</title></pre>"'><script>x()</script><b onclick=x> & {{.}}`
	plain, page := written(t, everything("PLAIN")), written(t, everything(markup))
	tags := `(</?\w+| [\w-]+=")`
	assert.Equal(t, matches(tags, plain), matches(tags, page))
	assert.Equal(t, strings.Count(plain, "PLAIN"), strings.Count(html.UnescapeString(page), markup))
	assert.Equal(t, 3+3*21, strings.Count(plain, "PLAIN"))
	assert.NotContains(t, page, "ZgotmplZ", "the template refused a value")
}

func TestPageIsSelfContained(t *testing.T) {
	page := written(t, everything("a"))
	for _, address := range matches(`(?:src|href)="(.{0,20})`, page) {
		assert.Regexp(t, `^(data:|#)`, address)
	}
	assert.NotContains(t, page, "url(")

	scripts := matches(`(?s)<script>(.*?)</script>`, page)
	require.Len(t, scripts, 1)
	hash := sha256.Sum256([]byte(scripts[0]))
	assert.Contains(t, html.UnescapeString(page), "script-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"'")
	assert.NotContains(t, written(t, New("no sliders", "")), "<script")
}

func TestContentsLinkToDistinctSections(t *testing.T) {
	p := New("", "")
	p.Section("1a", "Points")
	p.Section("", "Scree plot")
	p.Section("", "Scree  plot!")
	p.Section("", "?")
	page := written(t, p)
	want := []string{"1a", "scree-plot", "scree-plot_3", "_4"}
	assert.Equal(t, want, matches(`<section id="(.*?)"`, page))
	assert.Equal(t, want, matches(`href="#(.*?)"`, page))
}

func TestNumericColumnsAlignRight(t *testing.T) {
	p := New("", "")
	p.Section("", "").Table(Table{Header: []string{"name", "value"}, Rows: [][]string{
		{"one", "−1.5e3"}, {"2nd", "–"}, {"three", "12%"}, {"short"}, {"long", "", "4"},
	}})
	assert.Equal(t, []string{"value", "−1.5e3", "–", "12%", "", "4"}, matches(`class="number">(.*?)<`, written(t, p)))
}

func TestWordyFactsBecomeAList(t *testing.T) {
	p := New("", "")
	s := p.Section("", "")
	s.Facts(Fact{"kept", "190 of 192"})
	s.Facts(Fact{"kept", "2"}, Fact{"method", "dual, because there are few samples"})
	assert.Equal(t, []string{"facts", "details"}, matches(`<dl class="(.*?)"`, written(t, p)))
}

func TestImagesAreEmbeddedWhole(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, plot.WriteGIF(&file, []plot.Figure{plot.Plot{Width: 500, Height: 250}}, 0))
	p := New("", "")
	p.Section("", "").Image(file.Bytes(), "the caption", "")
	page := written(t, p)
	assert.Equal(t, []string{base64.StdEncoding.EncodeToString(file.Bytes())}, matches(`src="data:image/gif;base64,(.*?)"`, page))
	assert.Contains(t, page, `alt="the caption" width="400" height="200"`)
}

func TestSlidersCarryTheirData(t *testing.T) {
	p := New("", "")
	p.Section("", "").Sliders(Sliders{
		Width: 1, Mean: []float64{10, 20},
		Components: []Component{{"a", []float64{0.5, -0.25}, 100}, {"b", []float64{1, 2}, 3}, {"c", []float64{0, 0}, 1}},
		Presets:    []Preset{{"face", []float64{-7, -9}}, {"mean", nil}},
	})
	page := written(t, p)
	raw, err := base64.StdEncoding.DecodeString(matches(`data-pixels="(.*?)"`, page)[0])
	require.NoError(t, err)
	pixels := make([]float32, len(raw)/4)
	_, err = binary.Decode(raw, binary.LittleEndian, pixels)
	require.NoError(t, err)
	assert.Equal(t, []float32{10, 20, 0.5, -0.25, 1, 2, 0, 0}, pixels)
	assert.Contains(t, page, `width="1" height="2"`)
	assert.Equal(t, []string{"100", "9", "1"}, matches(` max="(.*?)"`, page))
	assert.Equal(t, []string{"-7", "-9", "0"}, matches(` value="(.*?)"`, page))
	assert.Equal(t, []string{"-7 -9", ""}, matches(`data-weights="(.*?)"`, page))
}

func TestAFailedFigureWritesNothing(t *testing.T) {
	for want, add := range map[string]func(*Section){
		plot.ErrTooLarge.Error():         func(s *Section) { s.Figure(plot.Plot{Width: 1e6}, "", "") },
		image.ErrFormat.Error():          func(s *Section) { s.Image([]byte("<svg>"), "", "") },
		"3 pixels do not make rows of 2": func(s *Section) { s.Sliders(Sliders{Width: 2, Mean: make([]float64, 3)}) },
		`"a" has 0 pixels`: func(s *Section) {
			s.Sliders(Sliders{Width: 1, Mean: []float64{1}, Components: []Component{{Name: "a"}}})
		},
	} {
		p := New("", "")
		add(p.Section("", "Faces"))
		var out bytes.Buffer
		err := p.Write(&out)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "Faces")
		assert.Zero(t, out.Len())
	}
}

func TestWriteErrorsSurface(t *testing.T) {
	reader, closed := io.Pipe()
	require.NoError(t, reader.Close())
	require.ErrorIs(t, New("", "").Write(closed), io.ErrClosedPipe)
}

func TestSectionsFillConcurrentlyAndKeepTheirOrder(t *testing.T) {
	p := New("", "")
	var wg sync.WaitGroup
	for i := range 4 {
		s := p.Section("", "")
		wg.Go(func() { s.Figure(plot.Plot{Width: 200, Height: 200}, fmt.Sprint(i), "") })
	}
	wg.Wait()
	assert.Equal(t, []string{"0", "1", "2", "3"}, matches(`<figcaption>(.*?)<`, written(t, p)))
}
