package plot

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	xdraw "golang.org/x/image/draw"
)

// Images is a grid of pictures, filled row by row. Pictures are enlarged by whole numbers and
// without smoothing, so that every pixel can be seen, or reduced smoothly.
type Images struct {
	Title     string
	Columns   int // 0 puts up to eight in a row, and more in a wide rectangle
	Tiles     []Tile
	RowNames  []string // written left of the rows
	TileWidth int      // the most that a picture may take; 0 aims at a sheet 1200 wide
}

// A Tile is one picture of [Images].
type Tile struct {
	Image   image.Image // nil leaves the cell empty
	Caption string      // up to three lines
	Frame   color.Color // if set, a border that singles the picture out
}

const (
	sheetWidth      = 1200
	maxTileSide     = 340 // unless TileWidth asks for more
	maxTileHeight   = 4096
	minTileSide     = 32
	minCaptionWidth = 96
	captionLines    = 3
	frameWidth      = 4
)

// A sheet is Images laid out.
type sheet struct {
	Images
	tile     image.Point // the room for a picture
	cell     int         // the width of a column, which captions may need more of
	gap      int
	left     int // the room for RowNames
	captions [][]string
	tops     []int // of each row, and of the end
}

func (im Images) arrange(panel bool) drawing {
	s := sheet{Images: im, gap: 4}
	if s.Columns <= 0 {
		s.Columns = max(8, int(math.Ceil(math.Sqrt(2*float64(len(s.Tiles))))))
	}
	s.Columns = max(min(s.Columns, len(s.Tiles)), 1)
	for _, name := range s.RowNames {
		s.left = max(s.left, labelFont.width(labelFont.shorten(name, sheetWidth/6))+margin)
	}
	s.measureTiles(panel)
	s.measureRows()

	size := image.Pt(s.left+s.Columns*(s.cell+s.gap)-s.gap, s.tops[len(s.tops)-1])
	header := func(width int) int { return titleFont.heading(s.Title, width).height() }
	width := max(size.X, min(titleFont.width(s.Title), sheetWidth/2)) + 2*margin
	return drawing{image.Pt(width, header(width)+size.Y+2*margin), header, func(c canvas, header int) {
		corner := image.Pt(max((c.Rect.Dx()-size.X)/2, 0), header+max((c.Rect.Dy()-header-size.Y)/2, 0))
		titleFont.heading(s.Title, c.Rect.Dx()).draw(c, c.Rect.Dx()/2, 0)
		s.draw(c, corner)
	}}
}

func (s *sheet) measureTiles(panel bool) {
	largest, captioned := image.Pt(1, 1), false
	for _, t := range s.Tiles {
		if t.Image != nil {
			size := t.Image.Bounds().Size()
			largest = image.Pt(max(largest.X, size.X), max(largest.Y, size.Y))
		}
		if t.Caption != "" || t.Frame != nil || s.RowNames != nil {
			s.gap = 3 * frameWidth
		}
		captioned = captioned || t.Caption != ""
	}
	room := image.Pt(min(s.TileWidth, 2*maxSide), maxTileHeight)
	if s.TileWidth <= 0 {
		total := sheetWidth
		if panel {
			total = 2 * sheetWidth / 3
		}
		room = image.Pt(min(max(total/s.Columns-4, minTileSide), maxTileSide), maxTileSide)
	}
	s.tile = zoomed(largest, room)
	s.cell = s.tile.X
	if captioned {
		for _, t := range s.Tiles {
			s.cell = max(s.cell, min(smallFont.width(t.Caption), minCaptionWidth))
		}
	}
}

func (s *sheet) measureRows() {
	s.tops = []int{0}
	lines := 0
	for i, t := range s.Tiles {
		caption := smallFont.wrap(t.Caption, s.cell+s.gap/2, captionLines)
		s.captions, lines = append(s.captions, caption), max(lines, len(caption))
		if last := i == len(s.Tiles)-1; last || (i+1)%s.Columns == 0 {
			bottom := s.tops[len(s.tops)-1] + s.tile.Y + lines*smallFont.lineHeight() + min(lines, 1)*frameWidth
			if !last {
				bottom += s.gap
			}
			s.tops, lines = append(s.tops, bottom), 0
		}
	}
}

func (s *sheet) draw(c canvas, corner image.Point) {
	for i, name := range s.RowNames[:min(len(s.RowNames), len(s.tops)-1)] {
		name = labelFont.shorten(name, s.left-margin)
		labelFont.write(c, name, corner.X+s.left-margin, corner.Y+s.tops[i]+s.tile.Y/2, atEnd, level, darkInk)
	}
	for i, t := range s.Tiles {
		top := corner.Add(image.Pt(s.left+i%s.Columns*(s.cell+s.gap)+s.cell/2, s.tops[i/s.Columns]))
		if t.Image != nil && !t.Image.Bounds().Empty() {
			size := zoomed(t.Image.Bounds().Size(), s.tile)
			r := image.Rectangle{Max: size}.Add(top).Add(image.Pt(-size.X/2, (s.tile.Y-size.Y)/2))
			c.picture(r, t.Image)
			if t.Frame != nil {
				c.outline(r, frameWidth, inkOr(t.Frame, Black))
			} else {
				c.outline(r, 1, rgb(0xd8d8d8))
			}
		}
		for j, line := range s.captions[i] {
			y := top.Y + s.tile.Y + frameWidth + (2*j+1)*smallFont.lineHeight()/2 + 1
			smallFont.write(c, line, top.X, y, atMiddle, level, darkInk)
		}
	}
}

// zoomed returns the size at which a picture is shown in the given room.
func zoomed(size, room image.Point) image.Point {
	zoom := min(float64(room.X)/float64(size.X), float64(room.Y)/float64(size.Y))
	if zoom >= 1 {
		return size.Mul(int(zoom))
	}
	return image.Pt(max(round(zoom*float64(size.X)), 1), max(round(zoom*float64(size.Y)), 1))
}

// picture draws img into r, which is a whole multiple of its size or smaller than it.
func (c canvas) picture(r image.Rectangle, img image.Image) {
	source := img.Bounds()
	zoom := min(r.Dx()/source.Dx(), r.Dy()/source.Dy())
	if zoom == 0 || !r.In(c.Rect) {
		xdraw.BiLinear.Scale(c.RGBA, r, img, source, draw.Over, nil)
		return
	}
	small := borrowCanvas(source.Size())
	defer small.release()
	small.fill(small.Rect, white)
	draw.Draw(small.RGBA, small.Rect, img, source.Min, draw.Over)
	for y := range source.Dy() {
		from, to := small.row(small.Rect, y), c.row(r, r.Min.Y+y*zoom)
		for x := range source.Dx() {
			for i := range zoom {
				*(*[4]uint8)(to[4*(x*zoom+i):]) = [4]uint8(from[4*x:])
			}
		}
		for i := 1; i < zoom; i++ {
			copy(c.row(r, r.Min.Y+y*zoom+i), to)
		}
	}
}
