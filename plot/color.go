package plot

import "image/color"

// Colours that readers with any common colour blindness can tell apart, after Okabe and Ito
// (2008). Their vermilion is moved towards red, so that it can be called that.
var (
	Blue   = rgb(0x0072b2)
	Orange = rgb(0xe69f00)
	Green  = rgb(0x009e73)
	Red    = rgb(0xd53e14)
	Purple = rgb(0xcc79a7)
	Sky    = rgb(0x56b4e9)
	Grey   = rgb(0x8c8c8c)
	Black  = rgb(0x222222)
)

var (
	white   = rgb(0xffffff)
	darkInk = rgb(0x222222)
	softInk = rgb(0x505050)
	axisInk = rgb(0x8c8c8c)
	gridInk = rgb(0xebebeb)

	// Indigo and olive, from Paul Tol's muted scheme, make it ten: one for each digit.
	palette = [...]color.NRGBA{Blue, Orange, Green, Red, Purple, Sky, rgb(0x332288), rgb(0x999933), Grey, Black}
)

// Color returns the colour of series i, counted from 0. The colours repeat after ten, but
// together with [Shape] they tell seventy series apart.
func Color(i int) color.Color { return palette[uint(i)%uint(len(palette))] }

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// inkOr returns c, or fallback if c is nil.
func inkOr(c color.Color, fallback color.NRGBA) color.NRGBA {
	if c == nil {
		return fallback
	}
	return color.NRGBAModel.Convert(c).(color.NRGBA)
}

func faded(ink color.NRGBA, opacity float64) color.NRGBA {
	ink.A = uint8(float64(ink.A) * opacity)
	return ink
}

// inkOn returns a text colour that is legible on the given background.
func inkOn(background color.NRGBA) color.NRGBA {
	if 299*int(background.R)+587*int(background.G)+114*int(background.B) > 140_000 {
		return darkInk
	}
	return white
}
