package report

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"html/template"
	"math"
)

// Sliders is a grey picture that the reader changes: the mean plus each component's axis
// times the weight on its slider.
type Sliders struct {
	Caption    string
	Width      int       // of the picture
	Mean       []float64 // its pixels, row by row, from 0 to 255
	Components []Component
	Presets    []Preset // buttons that set all the sliders; the picture starts at the first
}

// A Component is one slider.
type Component struct {
	Name  string
	Axis  []float64 // as long as the mean
	Limit float64   // the slider runs from -Limit to Limit, or as far as a preset needs
}

// A Preset is a named setting of the sliders. Weights that it lacks are zero.
type Preset struct {
	Name    string
	Weights []float64
}

type widget struct {
	Caption       string
	Width, Height int
	Pixels        template.HTMLAttr // the mean and then the axes, as base64 of float32s
	Sliders       []slider
	Buttons       []button
}

type slider struct {
	Name         string
	Limit, Start float64
}

type button struct{ Name, Weights string }

// Sliders adds an interactive picture.
func (s *Section) Sliders(in Sliders) {
	if err := in.check(); err != nil {
		s.errs = append(s.errs, fmt.Errorf("sliders %q: %w", in.Caption, err))
		return
	}
	w := &widget{Caption: in.Caption, Width: in.Width, Height: len(in.Mean) / in.Width}
	pixels := appendFloats(nil, in.Mean)
	for i, c := range in.Components {
		pixels = appendFloats(pixels, c.Axis)
		control := slider{Name: c.Name, Limit: math.Abs(c.Limit)}
		for j, p := range in.Presets {
			if i < len(p.Weights) {
				control.Limit = max(control.Limit, math.Abs(p.Weights[i]))
				if j == 0 {
					control.Start = p.Weights[i]
				}
			}
		}
		w.Sliders = append(w.Sliders, control)
	}
	w.Pixels = template.HTMLAttr(`data-pixels="` + base64.StdEncoding.EncodeToString(pixels) + `"`)
	presets := in.Presets
	if len(presets) == 0 {
		presets = []Preset{{Name: "Reset"}}
	}
	for _, p := range presets {
		list := fmt.Sprint(p.Weights)
		w.Buttons = append(w.Buttons, button{p.Name, list[1 : len(list)-1]})
	}
	s.add(block{Sliders: w})
}

func (in Sliders) check() error {
	if in.Width <= 0 || len(in.Mean) == 0 || len(in.Mean)%in.Width != 0 {
		return fmt.Errorf("%d pixels do not make rows of %d", len(in.Mean), in.Width)
	}
	for _, c := range in.Components {
		if len(c.Axis) != len(in.Mean) {
			return fmt.Errorf("component %q has %d pixels but the mean has %d", c.Name, len(c.Axis), len(in.Mean))
		}
	}
	return nil
}

func appendFloats(buf []byte, values []float64) []byte {
	for _, v := range values {
		buf = binary.LittleEndian.AppendUint32(buf, math.Float32bits(float32(v)))
	}
	return buf
}
