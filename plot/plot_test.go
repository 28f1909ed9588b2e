package plot

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func render(t *testing.T, f Figure) *image.RGBA {
	t.Helper()
	img, err := Render(f)
	require.NoError(t, err)
	return img
}

// find returns the box around the pixels of exactly one colour, and their number.
func find(img *image.RGBA, ink color.NRGBA) (box image.Rectangle, count int) {
	for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
		for x := img.Rect.Min.X; x < img.Rect.Max.X; x++ {
			if img.RGBAAt(x, y) == color.RGBA(ink) {
				box, count = box.Union(image.Rect(x, y, x+1, y+1)), count+1
			}
		}
	}
	return box, count
}

func boxOf(img *image.RGBA, ink color.NRGBA) image.Rectangle {
	box, _ := find(img, ink)
	return box
}

// axesOf finds the field of a plot without a colour bar, from the lines of its axes.
func axesOf(t *testing.T, img *image.RGBA) image.Rectangle {
	t.Helper()
	longest := func(step image.Point) (run image.Rectangle) {
		is := func(p image.Point) bool { return img.RGBAAt(p.X, p.Y) == color.RGBA(axisInk) }
		for i := range img.Rect.Dx() * img.Rect.Dy() {
			start := image.Pt(i%img.Rect.Dx(), i/img.Rect.Dx())
			if !is(start) || is(start.Sub(step)) {
				continue
			}
			end := start
			for is(end) {
				end = end.Add(step)
			}
			if r := (image.Rectangle{start, end}); r.Dx()+r.Dy() > run.Dx()+run.Dy() {
				run = r
			}
		}
		return run
	}
	x, y := longest(image.Pt(1, 0)), longest(image.Pt(0, 1))
	box := image.Rect(y.Min.X+1, y.Min.Y, x.Max.X, x.Min.Y)
	require.Greater(t, min(box.Dx(), box.Dy()), 30)
	return box
}

// share returns where the middle of r lies in the field, from its bottom left corner.
func share(r, field image.Rectangle) []float64 {
	return []float64{
		(float64(r.Min.X+r.Max.X)/2 - float64(field.Min.X)) / float64(field.Dx()),
		(float64(field.Max.Y) - float64(r.Min.Y+r.Max.Y)/2) / float64(field.Dy()),
	}
}

func dot(x, y float64, ink color.Color) Scatter {
	return Scatter{X: []float64{x}, Y: []float64{y}, Color: ink, Size: 12}
}

func normals(n int, seed uint64) []float64 {
	random, values := rand.New(rand.NewPCG(seed, 0)), make([]float64, n)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

func TestPointsLandWhereTheAxesSay(t *testing.T) {
	for name, c := range map[string]struct {
		axis        Axis
		value, want float64
	}{
		"linear":   {Axis{Min: -10, Max: 30}, 0, 0.25},
		"reversed": {Axis{Min: 30, Max: -10}, 0, 0.75},
		"log":      {Axis{Min: 1, Max: 1e5, Log: true}, 100, 0.4},
		"huge":     {Axis{Min: -1.5e308, Max: 1.5e308}, 0.9e308, 0.8},
		"tiny":     {Axis{Max: 1e-200}, 3e-201, 0.3},
		"offset":   {Axis{Min: 1e9, Max: 1e9 + 0.01}, 1e9 + 0.007, 0.7},
		"constant": {Axis{}, 42, 0.5},
		"names":    {Axis{Names: []string{"a", "b", "c", "d"}}, 3, 0.875},
	} {
		img := render(t, Plot{X: c.axis, Y: c.axis, Width: 500, Height: 400, Layers: []Layer{dot(c.value, c.value, Red)}})
		assert.InDeltaSlice(t, []float64{c.want, c.want}, share(boxOf(img, Red), axesOf(t, img)), 0.004, name)
	}
}

func TestEqualAxesKeepCirclesRound(t *testing.T) {
	circle := Ellipse{Covariance: [2][2]float64{{4, 0}, {0, 4}}, Color: Red}
	fixed := Axis{Min: -3, Max: 3}
	for _, p := range []Plot{{}, {Width: 300}, {X: fixed}, {Y: fixed, Width: 300}, {X: fixed, Y: Axis{Min: -9, Max: 9}}} {
		p.Equal, p.Layers = true, []Layer{circle}
		box := boxOf(render(t, p), Red)
		assert.Greater(t, box.Dx(), 100)
		assert.InDelta(t, box.Dx(), box.Dy(), 2, "%+v", p)
	}
}

func TestEllipseIsAtItsMahalanobisDistance(t *testing.T) {
	for _, p := range (Ellipse{X: 1, Y: -2, Covariance: [2][2]float64{{2, 1}, {1, 1}}, Radius: 3}).outline() {
		x, y := p.X-1, p.Y+2
		require.InDelta(t, 9, x*x-2*x*y+2*y*y, 1e-12) // the inverse is {{1, -1}, {-1, 2}}
	}
}

func TestArrowEndsAtItsTip(t *testing.T) {
	unit := Axis{Max: 1}
	img := render(t, Plot{X: unit, Y: unit, Layers: []Layer{Arrow{X0: 0.2, Y0: 0.5, X1: 0.6, Y1: 0.5, Color: Red}}})
	box, field := boxOf(img, Red), axesOf(t, img)
	assert.InDeltaSlice(t, []float64{0.4, 0.5}, share(box, field), 0.005)
	shaft := boxOf(img.SubImage(image.Rect(0, 0, box.Max.X-20, 600)).(*image.RGBA), Red)
	assert.Greater(t, box.Dy(), 2*shaft.Dy(), "the head is at the tip")
}

func TestBarsAreProportionalAndSideBySide(t *testing.T) {
	img := render(t, Plot{Layers: []Layer{Bars{Y: []float64{4}, Color: Red}, Bars{Y: []float64{-1}, Color: Green}}})
	long, short := boxOf(img, Red), boxOf(img, Green)
	assert.InDelta(t, long.Dy(), 4*short.Dy(), 4)
	assert.Equal(t, long.Max, short.Min)
}

func TestHistogramsShareBinsAndCountEveryValue(t *testing.T) {
	heights := func(log bool, layers ...Histogram) (all [][]float64) {
		s := &scene{Plot: Plot{X: Axis{Log: log}}, x: newExtent(log), y: newExtent(false)}
		for _, h := range layers {
			h.join(s)
		}
		s.settleHistograms()
		for _, h := range s.histograms {
			all = append(all, h.heights)
		}
		return all
	}
	assert.Equal(t, [][]float64{{2, 1, 0, 0}, {0, 0, 0.25, 0.75}}, heights(false,
		Histogram{Values: []float64{0, 0.9, 1, math.NaN()}, Bins: 4},
		Histogram{Values: []float64{2.5, 3, 4, 4, math.Inf(1)}, Share: true}))
	assert.Equal(t, [][]float64{{2, 1, 2}}, heights(true, Histogram{Values: []float64{1, 9, 11, 101, 1000, 0, -1}, Bins: 3}))
	assert.Equal(t, [][]float64{{0, 3, 0}}, heights(false, Histogram{Values: []float64{7, 7, 7}, Bins: 3}))
}

func TestHeatMapOrientation(t *testing.T) {
	values, scale := [][]float64{{0, 0, 0}, {0, 0, 1}}, Scale{Colors: Blues, Levels: 2}
	dark, pale := Blues.at(1), Blues.at(0)
	for _, h := range []HeatMap{{Values: values, Scale: scale}, {Values: values, Scale: scale, X1: 1, Y1: 1}} {
		img := render(t, Plot{Layers: []Layer{h}})
		img = img.SubImage(image.Rect(0, 0, 826, 600)).(*image.RGBA) // without the colour bar
		at := share(boxOf(img, dark), boxOf(img, pale))
		assert.Greater(t, at[0], 0.8)
		if h.smooth() {
			assert.InDelta(t, 0.75, at[1], 0.01)
		} else {
			assert.InDelta(t, 0.25, at[1], 0.01)
		}
	}
}

func TestLegendStaysOutOfTheData(t *testing.T) {
	for _, entries := range []int{1, 6, 30, 400} {
		for _, name := range []string{"a", strings.Repeat("long ", 100)} {
			p := Plot{Width: 600, Height: 400}
			for i := range entries {
				p.Add(Line{Label: fmt.Sprint(i, name), Color: Red})
			}
			img := render(t, p)
			key := boxOf(img, Red)
			require.False(t, key.Empty())
			assert.False(t, key.Overlaps(axesOf(t, img)), "%d entries", entries)
			assert.True(t, boxOf(img, darkInk).In(img.Rect.Inset(margin/2)), "%d entries", entries)
		}
	}
}

func TestPanelsLineUp(t *testing.T) {
	tall := Plot{Title: "title", Layers: []Layer{Line{Label: "legend"}}}
	img := render(t, Panels{Figures: []Figure{tall, &Plot{}}})
	c := canvas{img}
	left, right := c.window(image.Rect(0, 0, 620, 500)), c.window(image.Rect(620, 0, 1240, 500))
	assert.Equal(t, axesOf(t, left.RGBA), axesOf(t, right.RGBA))
}

func TestLabelsAvoidOtherPoints(t *testing.T) {
	unit := Axis{Max: 1}
	named, neighbour := dot(0.5, 0.5, Blue), dot(0.53, 0.53, Red)
	_, alone := find(render(t, Plot{X: unit, Y: unit, Layers: []Layer{named, neighbour}}), Red)
	named.Names = []string{"a name"}
	img := render(t, Plot{X: unit, Y: unit, Layers: []Layer{named, neighbour}})
	_, labelled := find(img, Red)
	assert.Equal(t, alone, labelled)
	assert.True(t, boxOf(img, darkInk).Overlaps(boxOf(img, Blue).Inset(-15)))
}

func TestLinesBreakAtGapsAndAreClipped(t *testing.T) {
	unit := Axis{Max: 1}
	img := render(t, Plot{X: unit, Y: unit, Layers: []Layer{
		Line{X: []float64{-1e6, 0.3, 0.5, 0.7, 1e300}, Y: []float64{0.5, 0.5, math.NaN(), 0.5, 0.5}, Color: Red, Width: 4},
	}})
	field, line := axesOf(t, render(t, Plot{X: unit, Y: unit})), boxOf(img, Red)
	assert.InDeltaSlice(t, []int{field.Min.X, field.Max.X}, []int{line.Min.X, line.Max.X}, 2, "to within the round caps")
	middle := img.SubImage(field.Inset(field.Dx() * 31 / 100)).(*image.RGBA)
	require.True(t, middle.Rect.Overlaps(line))
	assert.Empty(t, boxOf(middle, Red))
}

func TestDataOnTheEdgeIsWholeAndBeyondItIsAbsent(t *testing.T) {
	unit := Axis{Max: 1}
	img := render(t, Plot{X: unit, Y: unit, Layers: []Layer{
		dot(1, 0, Red), dot(0.5, 0.5, Green), dot(1.005, 0.5, Blue),
		Line{X: []float64{0, 1}, Y: []float64{1, 1}, Color: Orange, Width: 4},
	}})
	assert.InDelta(t, boxOf(img, Green).Dx(), boxOf(img, Red).Dx(), 1)
	assert.InDelta(t, boxOf(img, Green).Dy(), boxOf(img, Red).Dy(), 1)
	assert.Equal(t, 4, boxOf(img, Orange).Dy())
	assert.Empty(t, boxOf(img, Blue))
}

func TestOneSpikeInAMillionPointsShows(t *testing.T) {
	y := make([]float64, 1e6)
	y[250_000] = 1
	for _, layer := range []Layer{Line{Y: y, Color: Red}, Bars{Y: y, Color: Red}} {
		p := Plot{X: Axis{Max: 1e6}, Y: Axis{Max: 2}}
		field := axesOf(t, render(t, p))
		p.Add(layer)
		img := render(t, p)
		above := img.SubImage(image.Rect(0, 0, 900, field.Max.Y-5)).(*image.RGBA)
		assert.InDeltaSlice(t, []float64{0.25, 0.25}, share(boxOf(above, Red), field), 0.01, "%T", layer)
	}
}

func TestAScribbleStillDraws(t *testing.T) {
	img := render(t, Plot{Layers: []Layer{Line{X: normals(20_000, 1), Y: normals(20_000, 2), Color: Red}}})
	box, count := find(img, Red)
	assert.True(t, box.In(axesOf(t, img)))
	assert.Greater(t, count, 100_000)
}

func TestMarkersDiffer(t *testing.T) {
	seen := map[string]Marker{}
	for m := Circle; m <= Ring; m++ {
		c := canvas{image.NewRGBA(image.Rect(0, 0, 40, 40))}
		newStamper(m, 16, Red).draw(c, point{X: 20, Y: 20})
		require.NotContains(t, seen, string(c.Pix))
		seen[string(c.Pix)] = m
	}
	styles := map[string]bool{}
	for i := range 70 {
		styles[fmt.Sprint(Color(i), Shape(i))] = true
	}
	assert.Len(t, styles, 70)
}

func TestClasses(t *testing.T) {
	assert.Equal(t, []Layer{
		Scatter{X: []float64{2}, Y: []float64{6}, Label: "first", Color: Blue, Marker: Circle},
		Scatter{X: []float64{1, 4}, Y: []float64{5, 8}, Label: "2", Color: Green, Marker: Triangle},
	}, Classes([]float64{1, 2, 3, 4}, []float64{5, 6, 7, 8}, []int{2, 0, -1, 2}, []string{"first"}))
}

func TestUnpairedSlicesPanic(t *testing.T) {
	assert.PanicsWithValue(t, "plot: X has 2 elements but Y has 1", func() {
		render(t, Plot{Layers: []Layer{Line{X: []float64{1, 2}, Y: []float64{1}}}})
	})
	assert.PanicsWithValue(t, "plot: 3 values do not make rows of 2", func() { Picture([]float32{1, 2, 3}, 2, Scale{}) })
}

func TestTooLarge(t *testing.T) {
	for _, p := range []Plot{{Width: 9000, Height: 9000}, {Width: 40000, Height: 1}, {Width: math.MaxInt, Height: math.MaxInt}} {
		_, err := Render(p)
		require.ErrorIs(t, err, ErrTooLarge)
	}
}

// awkwardFigure builds a figure of every kind of layer from the worst numbers and texts.
func awkwardFigure(seed uint64) Figure {
	random := rand.New(rand.NewPCG(seed, 0))
	pool := []float64{0, 1, -1, 0.5, 1 + 1e-15, 7e9, 1e-310, 5e-324, 1e-200, 1e300, math.MaxFloat64, -math.MaxFloat64, math.NaN(), math.Inf(1), math.Inf(-1)}
	random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	pool = pool[:1+random.IntN(len(pool))]
	n := random.IntN(5)
	flag := func() bool { return random.IntN(3) == 0 }
	number := func() float64 { return pool[random.IntN(len(pool))] }
	text := func() string {
		return []string{"", "", "a", "\n\n", "\xff\x00日本", strings.Repeat("wide ", 60)}[random.IntN(6)]
	}
	numbers := func() []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = number()
		}
		return values
	}
	axis := func() Axis {
		a := Axis{Label: text(), Log: flag(), Zero: flag(), Integer: flag(), Percent: flag()}
		switch random.IntN(6) {
		case 0:
			a.Min, a.Max = number(), number()
		case 1:
			a.Names = slices.Repeat([]string{text()}, n*n*n)
		}
		return a
	}
	scale := Scale{Colors: Colormap(random.IntN(4)), Log: flag(), Levels: n, Min: number(), Max: number()}
	layers := []Layer{
		Scatter{X: numbers(), Y: numbers(), Names: slices.Repeat([]string{text()}, n), Size: number(), Marker: Marker(n), Label: text()},
		Line{X: numbers(), Y: numbers(), Width: number(), Dashed: flag(), Marker: Marker(n), Label: text()},
		Bars{X: numbers(), Y: numbers(), Label: text()},
		Histogram{Values: numbers(), Bins: n - 1, Share: flag(), Label: text()},
		Arrow{X0: number(), Y0: number(), X1: number(), Y1: number(), Width: number(), Name: text(), Label: text()},
		Ellipse{X: number(), Y: number(), Covariance: [2][2]float64{{number(), 0}, {number(), number()}}, Radius: number(), Filled: flag(), Dashed: flag()},
		HLine{Y: number()}, VLine{X: number()},
		HeatMap{Values: [][]float64{numbers(), numbers()}, Scale: scale, Format: "%g", Label: text()},
		HeatMap{Values: [][]float64{numbers()}, Scale: scale, X0: number(), X1: number(), Y0: number(), Y1: number()},
	}
	p := Plot{Title: text(), X: axis(), Y: axis(), Equal: flag(), Layers: slices.DeleteFunc(layers, func(Layer) bool { return !flag() })}
	tiles := []Tile{{Image: Picture(numbers(), 1, scale), Caption: text(), Frame: Red}, {Caption: text()}}
	sheet := Images{Title: text(), Tiles: tiles[:n%3], RowNames: []string{text(), text()}, TileWidth: n - 1}
	figures := []Figure{p}
	if random.IntN(9) == 0 {
		figures = append(figures, sheet, nil, Panels{})
	}
	return Panels{Figures: figures, Columns: n, Width: 1 + random.IntN(500), Height: 1 + random.IntN(400)}
}

func FuzzAwkwardFigures(f *testing.F) {
	for seed := range uint64(400) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		figure := awkwardFigure(seed)
		before := fmt.Sprint(figure)
		assert.True(t, render(t, figure).Opaque())
		assert.Equal(t, before, fmt.Sprint(figure), "drawing changed the figure")
	})
}
