// Package eigenface recognises faces, and knows a stranger when it sees one.
//
// [Train] takes cropped, roughly aligned faces with a label for each. It evens
// out their lighting ([Lighting]), fits a recogniser ([Method]) and sets the
// threshold beyond which a face is unknown. No one lighting and method suit all
// pictures, so by default it tries each pair on training images that it holds
// back, and [Model.Describe] says what it chose.
//
// Two things are held back. Stretches of each person's images show how far an
// enrolled face strays; stretches, because neighbouring frames of a video are
// near copies. Whole people, with the recogniser fitted again without them,
// show how close a stranger comes.
//
// Every score is a distance, so lower is closer, and each one counts how far
// the face lies outside the recogniser's subspace as well as where it lies
// within it. Otherwise anything whose shadow fell on a known face would pass.
//
// This is no means of authentication: a photograph of a person is that person.
package eigenface
