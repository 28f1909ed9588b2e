package report

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A Section is a titled part of a [Page]. Its methods each add one thing to its end.
type Section struct {
	tag, title string
	blocks     []block
	errs       []error
}

// A block is one thing in a section; exactly one field is set.
type block struct {
	Heading, Text, Note, Steps string

	Answer  *answer
	Facts   factList
	Table   *table
	Figure  *figure
	Sliders *widget
}

type answer struct{ Question, Answer string }

// A Fact is a number worth seeing at a glance, with what it is.
type Fact struct{ Name, Value string }

type factList []Fact

// Wordy reports whether a value is too long to be set in large type.
func (l factList) Wordy() bool {
	return slices.ContainsFunc(l, func(f Fact) bool { return utf8.RuneCountInString(f.Value) > 24 })
}

func (s *Section) add(b block) { s.blocks = append(s.blocks, b) }

// Heading starts a subsection.
func (s *Section) Heading(text string) { s.add(block{Heading: text}) }

// Text adds a paragraph.
func (s *Section) Text(text string) { s.add(block{Text: text}) }

// Note adds a paragraph that stands out, for a caveat or a warning.
func (s *Section) Note(text string) { s.add(block{Note: text}) }

// Answer adds a question with its answer.
func (s *Section) Answer(question, text string) { s.add(block{Answer: &answer{question, text}}) }

// Steps adds formulas or working, in a fixed-width font with the spacing kept.
func (s *Section) Steps(lines ...string) { s.add(block{Steps: strings.Join(lines, "\n")}) }

// Facts adds a row of key numbers, or a plain list if any is a phrase.
func (s *Section) Facts(facts ...Fact) { s.add(block{Facts: facts}) }
