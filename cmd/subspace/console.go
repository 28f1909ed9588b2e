package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

// console is how a command meets its user: results go to standard output,
// and notes and progress to standard error.
type console struct {
	in io.Reader
	// out remembers its first failure, which flush reports, so that printing
	// needs no error checks.
	out *bufio.Writer
	err io.Writer

	outIsTerminal, errIsTerminal bool
}

func newConsole(stdin io.Reader, stdout, stderr io.Writer) *console {
	return &console{
		in: stdin, out: bufio.NewWriter(stdout), err: stderr,
		outIsTerminal: isTerminal(stdout), errIsTerminal: isTerminal(stderr),
	}
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// printf prints a result.
func (c *console) printf(format string, args ...any) {
	_, _ = c.out.WriteString(harmless(fmt.Sprintf(format, args...)))
}

// notef prints a line that is not part of the result.
func (c *console) notef(format string, args ...any) {
	_, _ = fmt.Fprintln(c.err, harmless(fmt.Sprintf(format, args...)))
}

// printJSON prints v on one line.
func (c *console) printJSON(v any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// printTable prints rows in indented columns: the first textColumns are flush
// left, and the others, which hold numbers, flush right.
func (c *console) printTable(textColumns int, rows [][]string) {
	var widths []int
	for _, row := range rows {
		for j, cell := range row {
			if j == len(widths) {
				widths = append(widths, 0)
			}
			widths[j] = max(widths[j], uniseg.StringWidth(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for j, cell := range row {
			cell = strings.ReplaceAll(cell, "\n", " ")
			padding := strings.Repeat(" ", max(0, widths[j]-uniseg.StringWidth(cell)))
			if j < textColumns {
				line.WriteString("  " + cell + padding)
			} else {
				line.WriteString("  " + padding + cell)
			}
		}
		c.printf("%s\n", strings.TrimRight(line.String(), " "))
	}
}

// flush sends what has been printed. It is called when a command returns;
// commands that print as they go call it themselves and stop if it fails.
func (c *console) flush() error {
	if err := c.out.Flush(); err != nil {
		return fmt.Errorf("printing the result: %w", err)
	}
	return nil
}

// harmless keeps labels and file names from acting as terminal commands.
func harmless(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
