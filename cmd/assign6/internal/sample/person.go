package sample

import "math"

// A person is the measurements of a face. Lengths are in pixels: x runs from the middle of the
// face, y down from the top of the picture, and z towards the camera. Tones are the share of
// light that is reflected.
type person struct {
	halfWidth, chin, jaw           float64 // a larger jaw is squarer
	eyeX, eyeY, eyeWidth, eyeOpen  float64
	eyeTilt, socket                float64
	browLift, browArch, browWeight float64
	noseY, noseWidth, noseHeight   float64
	mouthY, mouthWidth, lips       float64
	smile, cheeks                  float64
	hairline, parting, hairLength  float64
	beard                          float64
	skin, lipTone, hair, iris      float64
}

var people = [...]person{
	{ // clean-shaven, with a square jaw and short hair
		halfWidth: 35, chin: 93, jaw: 2.6,
		eyeX: 15.5, eyeY: 37, eyeWidth: 7, eyeOpen: 2.5, eyeTilt: 0, socket: 5,
		browLift: 7, browArch: 1.3, browWeight: 1.9,
		noseY: 57, noseWidth: 7.4, noseHeight: 12,
		mouthY: 72.5, mouthWidth: 13, lips: 2.6, smile: 0.6, cheeks: 1.8,
		hairline: 8, parting: -14, hairLength: 42, beard: 0.12,
		skin: 0.70, lipTone: 0.76, hair: 0.15, iris: 0.24,
	},
	{ // smiling, with a narrow chin and long hair
		halfWidth: 34.5, chin: 91, jaw: 1.95,
		eyeX: 15.5, eyeY: 39, eyeWidth: 7.6, eyeOpen: 3.1, eyeTilt: 0.9, socket: 3.4,
		browLift: 9, browArch: 2.3, browWeight: 1.15,
		noseY: 57, noseWidth: 6.1, noseHeight: 9,
		mouthY: 71, mouthWidth: 12.5, lips: 3.4, smile: 2.2, cheeks: 3,
		hairline: 6, parting: 9, hairLength: 120, beard: 0,
		skin: 0.74, lipTone: 0.58, hair: 0.13, iris: 0.15,
	},
	{ // bearded, with a broad nose and a high forehead
		halfWidth: 36.5, chin: 95, jaw: 2.4,
		eyeX: 16.5, eyeY: 36, eyeWidth: 7.3, eyeOpen: 2.7, eyeTilt: 0.2, socket: 4.2,
		browLift: 8, browArch: 2, browWeight: 2.1,
		noseY: 55.5, noseWidth: 9, noseHeight: 10,
		mouthY: 72.5, mouthWidth: 13.5, lips: 3.6, smile: 1.2, cheeks: 2.6,
		hairline: 1, parting: 0, hairLength: 39, beard: 0.7,
		skin: 0.60, lipTone: 0.8, hair: 0.11, iris: 0.1,
	},
}

// A patch is the surface seen at one point of the picture.
type patch struct{ z, tone, gloss float64 }

// cover lays another surface over a share of p.
func (p *patch) cover(q patch, share float64) {
	p.z, p.tone, p.gloss = mix(p.z, q.z, share), mix(p.tone, q.tone, share), mix(p.gloss, q.gloss, share)
}

// at sculpts the person at one point: neck and ears, then the head, its features and the hair.
func (p *person) at(x, y float64) patch {
	side := math.Abs(x)
	s := p.behind(side, y)

	// The head is an egg, flattened in front. It is inside where fullness is positive.
	const widest = 40
	fullness := 1 - side*side*math.Sqrt(side/p.halfWidth)/(p.halfWidth*p.halfWidth)
	if y > widest {
		fullness -= math.Pow((y-widest)/(p.chin-widest), p.jaw)
	} else {
		fullness -= math.Pow((widest-y)/58, 2.6)
	}
	if fullness > 0 {
		face := patch{z: 27 * math.Sqrt(fullness), tone: p.skin * (1 + 0.03*grain(x/2.5, y/2.5)), gloss: 0.1}
		face.z += p.bones(math.Sqrt(x*x+16), y) * ramp(0, 0.25, fullness)
		p.addNose(&face, side, y)
		p.addBeard(&face, x, y)
		p.addMouth(&face, side, y)
		p.addEye(&face, x, y)
		s.cover(face, ramp(0, 0.06, fullness))
	}
	p.addHair(&s, x, y)
	return s
}

// behind is the wall, the neck and the ears.
func (p *person) behind(side, y float64) patch {
	s := patch{z: -22, tone: 0.3}
	if neck := side / (0.66 * p.halfWidth); neck < 1 {
		s.cover(patch{z: -14 + 12*math.Sqrt(1-neck*neck), tone: 0.72 * p.skin}, ramp(1, 0.95, neck))
	}
	u, v := (side-p.halfWidth-0.6+0.14*(y-46))/4.2, (y-46)/11
	if r := u*u + v*v; r < 1 {
		s.cover(patch{z: -3 + 1.5*u - 2*bell(2*r), tone: p.skin * (0.9 - 0.3*bell(3*r))}, ramp(1, 0.8, r))
	}
	return s
}

// bones is how the brow, sockets, cheeks, muzzle and chin depart from the egg. The side
// is rounded off near zero, or the mirrored halves would meet in a crease.
func (p *person) bones(side, y float64) float64 {
	return 1.6*blob(side-13, y-p.eyeY+p.browLift+1, 14, 5) -
		p.socket*blob(side-p.eyeX+2, y-p.eyeY+0.5, 10, 6.5) +
		0.6*p.socket*blob(side-p.eyeX, y-p.eyeY, 6.5, 4.2) +
		p.cheeks*blob(side-20, y-p.noseY+2, 10, 10) +
		3.2*blob(side, y-p.mouthY+2, 15, 11) -
		1.2*blob(side, y-p.mouthY-p.lips-4.5, 9, 3) +
		4*blob(side, y-p.chin+9, 11, 7)
}

func (p *person) addNose(s *patch, side, y float64) {
	along := (y - p.eyeY + 5) / (p.noseY - p.eyeY + 5) // 0 at the brow, 1 at the tip
	if along < -0.4 || y > p.mouthY+4 {
		return
	}
	profile := ramp(-0.4, 0.3, along) * mix(0.05, 0.85, min(max(along, 0), 1)) * ramp(p.noseY+6, p.noseY-3, y)
	ridge := p.noseHeight * profile * blob(side, 0, mix(4.4, 0.85*p.noseWidth, max(along, 0)), 1)
	tip := 1.7 * blob(side, y-p.noseY+0.5, 4.6, 4)
	wing := 3.8 * bell(square(square((side-0.68*p.noseWidth)/3.3)+square((y-p.noseY-0.8)/3.3)))
	nostril := blob(side-0.55*p.noseWidth, y-p.noseY-3.3+0.12*side-0.4, 0.3*p.noseWidth, 1.1)
	s.z += math.Hypot(ridge, wing) + tip - nostril
	s.tone *= 1 - 0.8*nostril
	s.gloss += 0.1 * tip

	// The fold from the nose's wing to the corner of the mouth, and the groove above the lip.
	down := (y - p.noseY) / (p.mouthY - p.noseY)
	fold := blob(side-mix(p.noseWidth+2, p.mouthWidth+3.5, down*(1.5-0.5*down)), down-0.4, 1.7, 0.55)
	s.z -= (0.3+0.15*p.smile)*fold + 0.5*blob(side, down-0.58, 1.6, 0.22)
	s.tone *= 1 - 0.07*fold
}

func (p *person) addMouth(s *patch, side, y float64) {
	u := side / p.mouthWidth
	below := y - p.mouthY + p.smile*u*u - 0.4*bell(square(u/0.2)) // the line between the lips
	if u > 1.4 || math.Abs(below) > 8 {
		return
	}
	thickness := 1.25 * p.lips * math.Sqrt(max(1-u*u, 0)) * (1 - 0.3*u*u)
	if below < 0 {
		thickness = p.lips * max(1-u*u, 0) * (1 - 0.3*bell(square(u/0.13))) // with its bow
	}
	lip := ramp(0.5, -0.5, math.Abs(below)-thickness) * ramp(1.05, 0.9, u)
	line := bell(square(below/0.65)) * ramp(1.14, 0.95, u)
	s.z += 0.4*thickness*bell(square((math.Abs(below)-0.55*thickness)/(0.7*thickness+0.1))) - 0.5*line - 0.8*blob(u-1.05, below, 0.2, 2.2)
	s.tone = mix(s.tone, p.skin*p.lipTone*mix(0.85, 1.05, ramp(-1, 1, below)), lip) * (1 - 0.72*line)
	s.gloss += 0.1 * lip
}

func (p *person) addEye(s *patch, x, y float64) {
	if y < p.eyeY-18 || y > p.eyeY+12 {
		return
	}
	out := math.Abs(x) - p.eyeX
	u := out / p.eyeWidth // -1 at the inner corner, 1 at the outer
	v := y - p.eyeY + p.eyeTilt*u
	almond := max(1-u*u, -1)
	upper, lower := -1.15*p.eyeOpen*almond*(1-0.18*u), 0.8*p.eyeOpen*almond*(1+0.15*u)
	within := ramp(1.25, 0.9, math.Abs(u))

	s.tone *= 1 - 0.2*blob(out+1, v+0.5, 1.3*p.eyeWidth, 5.5)
	s.tone *= 1 - 0.3*within*bell(square((v-0.85*upper+2.5)/0.7)) // the crease of the lid
	s.tone *= 1 - 0.1*within*bell(square((v-lower-2.6)/1))

	if open := ramp(-0.35, 0.35, min(v-upper, lower-v)); open > 0 {
		r := math.Hypot(out+0.3, v+0.55)
		ball := 0.8 * (1 - 0.4*u*u)
		ball = mix(ball, p.iris*mix(1.2, 0.6, ramp(2.2, 3.2, r)), ramp(3.6, 3, r))
		ball = mix(ball, 0.02, ramp(1.8, 1.2, r))
		ball *= mix(0.55, 1, ramp(0, 2, v-upper))
		ball += 0.9 * blob(x-math.Copysign(p.eyeX-0.3, x)+1, v+1.2, 0.6, 0.6) // the catchlight
		s.cover(patch{z: s.z - 0.4, tone: ball}, open)
	}
	s.tone *= 1 - 0.85*within*bell(square((v-upper+0.2)/0.75)) // the lashes
	s.tone *= 1 - 0.25*within*bell(square((v-lower-0.2)/0.5))

	t := (out - 2) / (1.45 * p.eyeWidth)
	off := y - p.eyeY + p.browLift + p.browArch*(0.5-square(t-0.1)*mix(0.9, 1.7, ramp(-0.3, 0.5, t)))
	brow := bell(square(square(off/(p.browWeight*(1-0.3*t))))) * ramp(-1.15, -0.8, t) * ramp(1.1, 0.7, t)
	s.cover(patch{z: s.z + 0.3, tone: p.hair * (1.2 + 0.6*grain(x-0.7*y, y/2))}, 0.9*brow)
}

func (p *person) addBeard(s *patch, x, y float64) {
	side := math.Abs(x)
	if p.beard == 0 || y < p.eyeY {
		return
	}
	cheekLine := p.mouthY + 3 - 28*square(max(side-12, 0)/(p.halfWidth-12))
	jaw := ramp(-4, 5, y-cheekLine) * (1 - 0.6*blob(side-7, y-p.mouthY-7.5, 5, 3))
	lipTop := p.noseY + 6.5 + 6*square(side/p.mouthWidth)
	moustache := ramp(-1.5, 1.5, y-lipTop) * ramp(p.mouthWidth+5, p.mouthWidth+1.5, side) * ramp(p.mouthY+5, p.mouthY+1, y)
	s.cover(patch{z: s.z + 0.8, tone: p.hair * (1 + 0.9*grain(1.1*x, 0.6*y))}, p.beard*max(jaw, moustache))
}

func (p *person) addHair(s *patch, x, y float64) {
	side := math.Abs(x)
	// The hair frames an arch, whose top leans towards the parting.
	u := (x - p.parting*ramp(34, 0, y)) / (p.halfWidth - 2.5)
	arch := math.Sqrt(u*u+square(max(40-y, 0)/(40-p.hairline))) + 0.36*ramp(52, 100, y)
	outer := 1 - square(x/(p.halfWidth+3+p.hairLength/25)) - square(max(32-y, 0)/62)
	if arch < 0.9 || outer <= 0 {
		return
	}
	strands := grain(34*arch, (y+0.5*side)/14)
	share := ramp(0.96, 1.04, arch+0.025*strands) * ramp(0, 0.06, outer) * ramp(p.hairLength+3, p.hairLength-8, y+2*max(side-p.halfWidth, 0))
	s.cover(patch{z: max(s.z+1, 14*math.Sqrt(outer)-8*ramp(40, 90, y)) + 0.25*strands, tone: p.hair * (1 + 0.45*strands), gloss: 0.06}, share)
}
