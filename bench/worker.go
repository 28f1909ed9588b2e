package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/linalg/matio"
)

//go:embed worker.py
var workerScript string

const peersAdvice = "Run bench/setup-peers, which installs NumPy, SciPy and scikit-learn on OpenBLAS and on MKL\n" +
	"from conda-forge; or pass -python with an interpreter that has them"

// A job names a function of worker.py and gives its options.
type job struct {
	Function                           string
	K                                  int
	TransposeA, TransposeB, ValuesOnly bool
}

// An input is a matrix on its way to the peers. Cases that share one write it once.
type input struct{ write func(io.Writer) error }

func inputOf[T linalg.Float](m linalg.Matrix[T]) *input {
	return &input{func(w io.Writer) error { return matio.WriteNPY(w, m) }}
}

type request struct {
	Threads  int      `json:",omitzero"`
	Job      job      `json:",omitzero"`
	Inputs   []string `json:",omitzero"`
	Calls    int      `json:",omitzero"`
	AnswerIn string   `json:",omitzero"`
}

type reply struct {
	Name, Details string
	Seconds       float64
	Files         []string
}

// A worker is a running Python interpreter.
type worker struct {
	name, details string
	process       *exec.Cmd
	requests      *json.Encoder
	replies       *json.Decoder
}

func (w *worker) ask(r request) (answer reply, err error) {
	if err = w.requests.Encode(r); err == nil {
		err = w.replies.Decode(&answer)
	}
	if err != nil {
		return answer, fmt.Errorf("%s stopped: %w", w.process.Path, err)
	}
	return answer, nil
}

// A team is the workers and the folder through which matrices travel.
type team struct {
	workers []*worker
	folder  string
	written [2]*input
}

// startTeam starts the given interpreters, or else those that setup-peers made.
func startTeam(ctx context.Context, pythons []string) (*team, error) {
	if len(pythons) == 0 {
		pythons, _ = filepath.Glob(".peers/*/bin/python") // the pattern is well formed
	}
	if len(pythons) == 0 {
		return nil, errors.New("no peers found. " + peersAdvice)
	}
	folder, err := os.MkdirTemp("", "subspace-bench")
	if err != nil {
		return nil, err
	}
	t := &team{folder: folder}
	for _, python := range pythons {
		if err := t.start(ctx, python); err != nil {
			t.stop()
			return nil, fmt.Errorf("%w\n%s", err, peersAdvice)
		}
	}
	return t, nil
}

func (t *team) start(ctx context.Context, python string) error {
	process := exec.CommandContext(ctx, python, "-c", workerScript)
	// Idle BLAS threads spin for up to 200 ms, and we wait for them after every
	// sample. About 20 ms still carries them from one call to the next.
	process.Env = append(os.Environ(), "KMP_BLOCKTIME=20", "OPENBLAS_THREAD_TIMEOUT=26")
	process.Stderr = os.Stderr
	stdin, err := process.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	w := &worker{process: process, requests: json.NewEncoder(stdin), replies: json.NewDecoder(stdout)}
	t.workers = append(t.workers, w)
	hello, err := w.ask(request{Threads: runtime.GOMAXPROCS(0)})
	w.name, w.details = hello.Name, hello.Details
	return err
}

// stop ends the workers, which hold nothing worth a clean exit.
func (t *team) stop() {
	for _, w := range t.workers {
		_ = w.process.Process.Kill()
		_ = w.process.Wait()
	}
	_ = os.RemoveAll(t.folder)
}

// assign gives every worker the job, and returns them as sides of a contest.
func (t *team) assign(j job, inputs ...*input) (sides []side, err error) {
	paths := make([]string, len(inputs))
	for i, in := range inputs {
		paths[i] = filepath.Join(t.folder, fmt.Sprintf("input%d.npy", i))
		if t.written[i] == in {
			continue
		}
		file, err := os.Create(paths[i])
		if err != nil {
			return nil, err
		}
		// Syncing now keeps the disk's work out of the timings.
		if err := errors.Join(in.write(file), file.Sync(), file.Close()); err != nil {
			return nil, err
		}
		t.written[i] = in
	}
	for _, w := range t.workers {
		if _, err := w.ask(request{Job: j, Inputs: paths}); err != nil {
			return nil, err
		}
		sides = append(sides, side{
			name: w.name,
			time: func(calls int) (float64, error) {
				r, err := w.ask(request{Calls: calls})
				return r.Seconds, err
			},
			answer: func() ([]matrix, error) { return t.answerOf(w) },
		})
	}
	return sides, nil
}

func (t *team) answerOf(w *worker) (answer []matrix, err error) {
	r, err := w.ask(request{AnswerIn: t.folder})
	if err != nil {
		return nil, err
	}
	for _, path := range r.Files {
		table, err := matio.ReadFile[float64](path, matio.Options{})
		if err := errors.Join(err, os.Remove(path)); err != nil {
			return nil, err
		}
		answer = append(answer, table.Data)
	}
	return answer, nil
}
