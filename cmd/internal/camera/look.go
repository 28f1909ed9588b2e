package camera

import (
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/eigenface/imageset"
)

// A look is a crop's features without its noise or its shading, as a unit
// vector. It compares crops of one recording when there is no model to ask.
type look []float32

func lookOf(crop imageset.Image) look {
	const width, height, coarser = cropWidth / 2, cropHeight / 2, 4
	detail := crop.Resize(width, height)
	features := detail.Resize(width/coarser, height/coarser).Resize(width, height).Pix
	linalg.Axpy(-1, detail.Pix, features)
	return unit(features)
}

// unit scales features in place. A blank crop's rounding errors are not blown up.
func unit(features []float32) look {
	linalg.Scale(float32(1/max(linalg.Norm(features), 1)), features)
	return features
}

// likeness is 1 for copies and near 0 for unrelated pictures.
func (l look) likeness(other look) float32 { return linalg.Dot(l, other) }

// typicalLook is the mean of the looks of some shots.
func typicalLook(shots []shot) look {
	sum := make([]float32, len(shots[0].look))
	for _, s := range shots {
		linalg.Axpy(1, s.look, sum)
	}
	return unit(sum)
}
