package imageset

import (
	"errors"
	"fmt"
	"slices"
)

// Set is a list of labelled images of one size.
type Set struct {
	Items []Item // in natural order of their files: 2.png before 10.png
	Notes []Note // on the files that were left out or resized
}

// Item is one image of a set.
type Item struct {
	File  string // the path within the folder or zip, with forward slashes
	Label string // the name of its sub-folder; empty if it lies beside the sub-folders
	Image
}

// Note says what became of a file that could not be taken as it was.
type Note struct {
	File string
	// Skipped is nil if the image was resized, and otherwise why it was left out:
	// ErrStray, ErrDamaged, ErrShape, ErrTooLarge or an error from the file system.
	Skipped error
	resized string
}

// Lost reports whether the file seems meant for the set, but could not be used.
func (n Note) Lost() bool { return n.Skipped != nil && !errors.Is(n.Skipped, ErrStray) }

func (n Note) String() string {
	if n.Skipped == nil {
		return fmt.Sprintf("resized %s: %s", n.File, n.resized)
	}
	return fmt.Sprintf("skipped %s: %v", n.File, n.Skipped)
}

// Labels returns the distinct labels in order of first appearance.
func (s Set) Labels() []string {
	var labels []string
	seen := map[string]bool{}
	for _, item := range s.Items {
		if !seen[item.Label] {
			seen[item.Label] = true
			labels = append(labels, item.Label)
		}
	}
	return labels
}

// Images returns the pictures alone. They share their pixels with the set.
func (s Set) Images() []Image {
	images := make([]Image, len(s.Items))
	for i, item := range s.Items {
		images[i] = item.Image
	}
	return images
}

// Split divides the set in two, keeping its order. The function chosen is given
// each item and its position, from 0, among the items with the same label.
func (s Set) Split(chosen func(item Item, position int) bool) (yes, no Set) {
	seen := map[string]int{}
	for _, item := range s.Items {
		side := &no
		if chosen(item, seen[item.Label]) {
			side = &yes
		}
		side.Items = append(side.Items, item)
		seen[item.Label]++
	}
	return yes, no
}

// Only returns the items that have one of the given labels.
func (s Set) Only(labels ...string) Set {
	only, _ := s.Split(func(item Item, _ int) bool { return slices.Contains(labels, item.Label) })
	return only
}
