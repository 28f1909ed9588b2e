package eigenface

import (
	"slices"

	"github.com/subspace/subspace/internal/parallel"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

const thumbnailPixels = 48 * 48

// An album holds a thumbnail of each training image. With it a saved model can
// be measured against the raw-pixel baseline, and can show whom it meant.
type album struct {
	width, height int
	thumbnails    matrix
	owners        []int
}

func newAlbum(images []imageset.Image, owners []int) album {
	first := images[0].Shrink(thumbnailPixels)
	a := album{width: first.Width, height: first.Height, owners: owners}
	a.thumbnails = a.shrink(images)
	return a
}

func (a album) shrink(images []imageset.Image) matrix {
	x := linalg.New[float32](len(images), a.width*a.height)
	parallel.For(len(images), func(i int) { copy(x.Row(i), images[i].Resize(a.width, a.height).Pix) })
	return x
}

// nearest returns, for each image, the index of the thumbnail whose pixels
// differ least, and whether it is the same picture.
func (a album) nearest(images []imageset.Image) (indexes []int, same []bool) {
	origin := meanRow(a.thumbnails)
	numbers := make([]int, len(a.owners))
	for i := range numbers {
		numbers[i] = i
	}
	g := newGallery(a.thumbnails.Minus(origin).Clone(), numbers)
	for batch := range slices.Chunk(images, batchRows) {
		x := a.shrink(batch)
		for i, found := range g.nearest(x.Minus(origin).Clone(), make([]float32, len(batch))) {
			linalg.Axpy(-1, a.thumbnails.Row(found.person), x.Row(i))
			indexes, same = append(indexes, found.person), append(same, linalg.MaxAbs(x.Row(i)) < 0.5)
		}
	}
	return indexes, same
}

// Portrait returns a thumbnail of the named person's first training image, or
// the zero image if there is no such person.
func (m *Model) Portrait(name string) imageset.Image {
	i := slices.Index(m.album.owners, slices.Index(m.facts.People, name))
	if i < 0 {
		return imageset.Image{}
	}
	return imageset.Image{Width: m.album.width, Height: m.album.height, Pix: slices.Clone(m.album.thumbnails.Row(i))}
}
