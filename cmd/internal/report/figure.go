package report

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"

	"github.com/subspace/subspace/plot"
)

type figure struct {
	// Source is the whole src attribute. Base64 needs no escaping, and letting the template
	// check megabytes of it would take longer than drawing them did.
	Source        template.HTMLAttr
	Width, Height int
	Caption, Alt  string
}

// Figure draws a figure and adds it. The alt text describes it to someone who cannot see it.
func (s *Section) Figure(f plot.Figure, caption, alt string) {
	var png bytes.Buffer
	if err := plot.WritePNG(&png, f); err != nil {
		s.errs = append(s.errs, fmt.Errorf("figure %q: %w", caption, err))
		return
	}
	s.Image(png.Bytes(), caption, alt)
}

// Image adds a figure that is already a PNG or GIF file.
func (s *Section) Image(file []byte, caption, alt string) {
	size, format, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		s.errs = append(s.errs, fmt.Errorf("figure %q: %w", caption, err))
		return
	}
	source := `src="data:image/` + format + `;base64,` + base64.StdEncoding.EncodeToString(file) + `"`
	// At four fifths, the text of a figure matches that of the page, and is sharper.
	s.add(block{Figure: &figure{template.HTMLAttr(source), ceilFifths(size.Width), ceilFifths(size.Height), caption, alt}})
}

func ceilFifths(pixels int) int { return (4*pixels + 4) / 5 }
