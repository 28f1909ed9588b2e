//go:build !race

package linalg_test

const raceDetector = false
