// Package plot draws charts, heat maps and sheets of images as PNG or animated GIF.
//
// A figure is a plain value whose zero fields are good defaults:
//
//   - a [Plot] is a pair of axes holding layers: [Scatter], [Line], [Bars], [Histogram],
//     [HeatMap], [Ellipse], [Arrow], [HLine] and [VLine];
//   - [Images] is a grid of captioned pictures, which [Picture] makes from numbers;
//   - [Panels] sets other figures side by side.
//
// [WritePNG], [WriteGIF] and [Render] draw them. Drawing never modifies a figure or its
// slices, and any number of figures may be drawn at once. All sizes are in pixels.
//
// Points that have no place on an axis (NaN, the infinities, and zero or less on a
// logarithmic one) are left out. Slices that must pair up but differ in length are a mistake
// in the program, and panic.
//
// The font is embedded, so none need be installed. It covers Latin, Greek,
// Cyrillic, raised and lowered digits and the commonest mathematical signs.
package plot
