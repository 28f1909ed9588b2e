package plot

import (
	"image/color"
	"math"
	"strings"
)

// An anchor says which part of a line of text lies at its position.
type anchor float64

const (
	atStart  anchor = 0
	atMiddle anchor = 0.5
	atEnd    anchor = 1
)

func (f *font) lineHeight() int { return round(1.3 * f.size) }

func (f *font) advance(char rune) float64 { return f.glyph(glyphKey{char: char}).advance }

func (f *font) width(text string) int {
	width := 0.0
	for _, char := range text {
		width += f.advance(char)
	}
	return int(math.Ceil(width))
}

// fitting returns the length of the longest prefix of text that is no wider than width.
func (f *font) fitting(text string, width int) int {
	room := float64(width)
	for i, char := range text {
		if room -= f.advance(char); room < 0 {
			return i
		}
	}
	return len(text)
}

// shorten cuts text to width, marking the cut with an ellipsis.
func (f *font) shorten(text string, width int) string {
	if f.fitting(text, width) == len(text) {
		return text
	}
	return strings.TrimRight(text[:f.fitting(text, width-f.width("…"))], " ") + "…"
}

// wrap breaks text at newlines, and at spaces where it is too wide. The last line is shortened.
func (f *font) wrap(text string, width, maxLines int) []string {
	var lines []string
	for text != "" && len(lines) < maxLines-1 {
		line, rest, _ := strings.Cut(text, "\n")
		if n := f.fitting(line, width); n < len(line) {
			if space := strings.LastIndexByte(line[:n+1], ' '); space > 0 {
				line, rest = text[:space], text[space+1:]
			}
		}
		lines, text = append(lines, f.shorten(line, width)), rest
	}
	if text != "" {
		lines = append(lines, f.shorten(text, width))
	}
	return lines
}

// write draws one line of text whose capitals are centred on the height of (x, y).
func (f *font) write(c canvas, text string, x, y int, a anchor, t turn, ink color.NRGBA) {
	sin, cos := math.Sincos(t.radians())
	along, down := -math.Round(float64(a)*float64(f.width(text))), math.Round(0.36*f.size)
	for _, char := range text {
		pixel, phase := snap(point{X: float64(x) + along*cos - down*sin, Y: float64(y) + along*sin + down*cos})
		g := f.glyph(glyphKey{char, t, phase})
		c.stamp(g.stamp, pixel, ink)
		along += g.advance
	}
}

// A heading is a title, wrapped to the width of its figure.
type heading struct {
	font  *font
	lines []string
}

func (f *font) heading(text string, width int) heading {
	return heading{f, f.wrap(text, width-2*margin, 2)}
}

// height includes the margin above the text.
func (h heading) height() int {
	if len(h.lines) == 0 {
		return 0
	}
	return margin + len(h.lines)*h.font.lineHeight()
}

// draw centres the heading on x as far as the edges of c allow.
func (h heading) draw(c canvas, x, top int) {
	for i, line := range h.lines {
		y := top + margin + (2*i+1)*h.font.lineHeight()/2
		h.font.write(c, line, centredStart(x, h.font.width(line), c.Rect.Dx()), y, atStart, level, darkInk)
	}
}

// centredStart returns where something of the given length starts when it is centred on
// middle, but kept inside the margins of 0..limit.
func centredStart(middle, length, limit int) int {
	return max(min(middle-length/2, limit-margin-length), margin)
}
