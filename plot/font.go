package plot

import (
	"image"
	"math"
	"sync"
	"unicode"

	"github.com/fogleman/gg"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

var (
	regular, medium = typeface(goregular.TTF), typeface(gomedium.TTF)

	smallFont   = &font{face: regular, size: 16}
	labelFont   = &font{face: regular, size: 18}
	titleFont   = &font{face: medium, size: 20}
	headingFont = &font{face: medium, size: 23}
)

// A font is a typeface at one size, with the glyphs drawn so far.
type font struct {
	face func() outlines
	size float64

	mu     sync.RWMutex
	glyphs map[glyphKey]glyph
}

type outlines struct {
	*sfnt.Font
	zero sfnt.GlyphIndex // the variant without a slash, which keeps an axis of "0.00"s calm
}

type glyphKey struct {
	char  rune
	turn  turn
	phase image.Point
}

type glyph struct {
	stamp   *image.Alpha
	advance float64
}

// A turn is the direction of writing, in eighths of a circle anticlockwise.
type turn int32

const (
	level turn = iota
	slanted
	upward
)

func (t turn) radians() float64 { return -float64(t) * math.Pi / 4 }

// A script is a raised or lowered character, drawn from the ordinary one: the font's own are
// too small to read as exponents, and it has no ᵀ.
type script struct {
	char rune
	rise float64 // in ems
}

const scriptScale = 0.75

var scripts = func() map[rune]script {
	all := map[rune]script{}
	add := func(from, to string, rise float64) {
		for i, char := range []rune(from) {
			all[char] = script{[]rune(to)[i], rise}
		}
	}
	add("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀⁿ", "0123456789−+Tn", 0.375)
	add("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙ", "0123456789ijkn", -0.1875)
	return all
}()

func typeface(ttf []byte) func() outlines {
	return sync.OnceValue(func() outlines {
		f := must(sfnt.Parse(ttf))
		for i := sfnt.GlyphIndex(f.NumGlyphs() - 1); i > 0; i-- {
			if must(f.GlyphName(nil, i)) == "zero.empty" {
				return outlines{f, i}
			}
		}
		return outlines{f, must(f.GlyphIndex(nil, '0'))}
	})
}

// must is for reading the embedded fonts, which cannot fail.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (f *font) glyph(key glyphKey) glyph {
	f.mu.RLock()
	g, ok := f.glyphs[key]
	f.mu.RUnlock()
	if ok {
		return g
	}
	g = f.rasterize(key)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.glyphs == nil {
		f.glyphs = map[glyphKey]glyph{}
	}
	f.glyphs[key] = g
	return g
}

func (f *font) rasterize(key glyphKey) glyph {
	face, size := f.face(), fixed.Int26_6(f.size*64)
	var buf sfnt.Buffer
	if unicode.IsSpace(key.char) || unicode.IsControl(key.char) {
		key.char = ' '
	}
	scale, rise := 1.0, 0.0
	if s, ok := scripts[key.char]; ok {
		key.char, scale, rise = s.char, scriptScale, s.rise*f.size
	}
	scaleX := scale
	if key.char == '-' { // the font's hyphen is as long as its minus sign
		scaleX = 0.6
	}
	index := face.zero
	if key.char != '0' {
		index = must(face.GlyphIndex(&buf, key.char))
	}
	advance := must(face.GlyphAdvance(&buf, index, size, xfont.HintingNone))
	segments := must(face.LoadGlyph(&buf, index, size, nil))
	stamp := newStamp(1.3*f.size, key.phase, func(pen *gg.Context) {
		pen.Rotate(key.turn.radians())
		pen.Translate(0, -rise)
		pen.Scale(scaleX/64, scale/64)
		for _, s := range segments {
			x, y := float64(s.Args[0].X), float64(s.Args[0].Y)
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				pen.MoveTo(x, y)
			case sfnt.SegmentOpLineTo:
				pen.LineTo(x, y)
			default: // TrueType has only quadratic curves
				pen.QuadraticTo(x, y, float64(s.Args[1].X), float64(s.Args[1].Y))
			}
		}
		pen.Fill()
	})
	return glyph{stamp, scaleX * float64(advance) / 64}
}
