package sample

import (
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func Example() {
	faces := Faces()
	fmt.Println(len(faces), "people under", len(faces[0]), "lights, each", faces[0][0].Rect.Size())
	fmt.Println("an elephant of", Elephant().Rect.Size())
	fmt.Println(Points())
	// Output:
	// 3 people under 64 lights, each (84,96)
	// an elephant of (84,96)
	// [[1 0] [6 2] [5 4] [1 3] [0 1]]
}

func brightness(img *image.Gray, r image.Rectangle) float64 {
	total := 0.0
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			total += float64(img.GrayAt(x, y).Y)
		}
	}
	return total / float64(r.Dx()*r.Dy())
}

func distance(a, b *image.Gray) float64 {
	total := 0.0
	for i := range a.Pix {
		total += square(float64(a.Pix[i]) - float64(b.Pix[i]))
	}
	return math.Sqrt(total / float64(len(a.Pix)))
}

func TestPicturesRepeat(t *testing.T) {
	faces, elephant := Faces(), Elephant()
	assert.Equal(t, faces, Faces())
	assert.Equal(t, elephant, Elephant())
}

func TestTheLitCheekFacesTheLamp(t *testing.T) {
	left, right := image.Rect(16, 48, 30, 62), image.Rect(54, 48, 68, 62)
	for who, series := range Faces() {
		for i, img := range series {
			if side := light(i).x; math.Abs(side) > 0.4 {
				assert.Positive(t, side*(brightness(img, right)-brightness(img, left)), "person %d, light %d", who, i)
			}
		}
	}
}

func TestEyesAreDarkerThanCheeks(t *testing.T) {
	for who, series := range Faces() {
		x, y := width/2+int(people[who].eyeX), int(people[who].eyeY)
		eye := image.Rect(x-2, y-2, x+3, y+2)
		assert.Less(t, brightness(series[0], eye), brightness(series[0], eye.Add(image.Pt(0, 13)))/2, "person %d", who)
	}
}

// The assignment's point about LDA depends on this, as it does in real photographs.
func TestLightChangesAFaceMoreThanIdentityDoes(t *testing.T) {
	faces := Faces()
	for who := range faces {
		identity := distance(faces[who][0], faces[(who+1)%len(faces)][0])
		assert.Greater(t, identity, 15.0)
		assert.Greater(t, distance(faces[who][0], faces[who][lights-1]), identity)
		assert.Greater(t, distance(faces[who][0], Elephant()), identity)
	}
}

func TestAWallCastsAShadowAsLongAsItIsHigh(t *testing.T) {
	const x, y, tall = 40, 50, 10
	for _, to := range []image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
		r := new(relief)
		r.patches[y*width+x].z = tall
		var top [height * width]float64
		r.castShadows(&top, unit(float64(to.X), float64(to.Y), 1)) // 45 degrees up
		for step := -15; step <= 15; step++ {
			want := 0.0
			if step >= 0 {
				want = max(float64(tall-step), 0)
			}
			require.InDelta(t, want, top[(y-step*to.Y)*width+x-step*to.X], 1e-9, "lamp towards %v, step %d", to, step)
		}
	}
}

func BenchmarkFaces(b *testing.B) {
	for b.Loop() {
		Faces()
	}
}
