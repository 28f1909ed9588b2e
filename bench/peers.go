package main

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"

	"github.com/subspace/subspace/linalg"
)

// A group is a set of cases with one target, in multiples of the fastest peer's speed.
type group struct {
	Name        string
	Mean, Floor float64 // for the geometric mean and for every case; zero is no target
}

// A contest is one case. Its data is made only when it runs.
type contest struct {
	name    string
	group   group
	flops   float64 // of one call, where the count is well defined
	prepare func(ctx context.Context) (trial, error)
}

// A trial is a contest ready to run.
type trial struct {
	ours   side
	job    job
	inputs []*input
	// judge returns the error of an answer, from either side.
	judge                    func(answer []matrix) float64
	tolerance, peerTolerance float64
}

// A side is one implementation: time runs it, and answer returns its last result.
type side struct {
	name   string
	work   func() error // what time runs, if that is Go code
	time   timer
	answer func() ([]matrix, error)
}

func ourSide(work func() error, answer func() []matrix) side {
	return side{"subspace", work, timerFor(work), func() ([]matrix, error) { return answer(), nil }}
}

// A result is the outcome of a contest. Ours is the first of its sides.
type result struct {
	Name   string
	Group  group
	Flops  float64 `json:",omitzero"`
	Sides  []string
	Times  []samples
	Errors []float64
}

// fastestPeer returns that side's index.
func (r result) fastestPeer() int {
	best := 1
	for i := 2; i < len(r.Times); i++ {
		if r.Times[i].median() < r.Times[best].median() {
			best = i
		}
	}
	return best
}

func (r result) speedUp() float64 { return r.Times[r.fastestPeer()].median() / r.Times[0].median() }

// A suite yields contests one at a time, so that their data can be freed.
var suites = map[string]func(seed uint64) iter.Seq[contest]{
	"gemm":   productContests,
	"factor": factorContests,
	"svd":    svdContests,
	"pca":    pcaContests,
}

func (s *settings) peers(ctx context.Context, names []string) error {
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(suites))
	}
	for _, name := range names {
		if suites[name] == nil {
			return fmt.Errorf("no suite %q: choose gemm, factor, svd or pca", name)
		}
	}
	t, err := startTeam(ctx, s.pythons)
	if err != nil {
		return err
	}
	defer t.stop()
	header := fmt.Sprintf("- subspace: %s\n", machine())
	for _, w := range t.workers {
		header += fmt.Sprintf("- %s: %s\n", w.name, w.details)
	}
	s.printf("%s\n", header)

	ran := false
	for _, name := range names {
		results, err := s.runSuite(ctx, t, name)
		if err != nil {
			return err
		}
		if len(results) == 0 {
			continue
		}
		ran = true
		text := header
		if name == "gemm" {
			cores := float64(runtime.GOMAXPROCS(0))
			text += fmt.Sprintf("- Measured FMA peak of one core, times the threads: %.0f Gflop/s in float64, %.0f in float32. Shapes from seed %d.\n",
				cores*linalg.PeakFlops[float64]()/1e9, cores*linalg.PeakFlops[float32]()/1e9, s.seed)
		}
		if err := s.saveSection(name, text+tables(results), speedUpChart(results), results); err != nil {
			return err
		}
	}
	if !ran {
		return fmt.Errorf("no case matches %q", s.only)
	}
	return nil
}

func (s *settings) runSuite(ctx context.Context, t *team, name string) (results []result, err error) {
	for c := range suites[name](s.seed) {
		if !s.only.MatchString(c.name + " " + c.group.Name) {
			continue
		}
		var r result
		if c.group == portableGroup {
			r, err = s.portableParent(ctx)
		} else {
			r, err = s.compete(ctx, c, func(tr trial) ([]side, error) { return t.assign(tr.job, tr.inputs...) })
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		peer := r.fastestPeer()
		s.printf("%-46s %15v  %-10s %15v %7.2fx\n", r.Name, r.Times[0], r.Sides[peer], r.Times[peer], r.speedUp())
		results = append(results, r)
	}
	return results, nil
}

// compete times our side and its rivals. A wrong answer from any is an error.
func (s *settings) compete(ctx context.Context, c contest, rivals func(trial) ([]side, error)) (result, error) {
	r := result{Name: c.name, Group: c.group, Flops: c.flops}
	tr, err := c.prepare(ctx)
	if err != nil {
		return r, err
	}
	sides, err := rivals(tr)
	if err != nil {
		return r, err
	}
	sides = slices.Insert(sides, 0, tr.ours)
	var timers []timer
	for _, one := range sides {
		r.Sides, timers = append(r.Sides, one.name), append(timers, one.time)
	}
	r.Times, err = s.pace().alternate(timers, func(i int) error {
		answer, err := sides[i].answer()
		if err != nil {
			return err
		}
		r.Errors = append(r.Errors, tr.judge(answer))
		if i > 0 {
			return checkError(sides[i].name, r.Errors[i], max(tr.tolerance, tr.peerTolerance))
		}
		return checkError(sides[i].name, r.Errors[i], tr.tolerance)
	})
	return r, err
}

// within is false for NaN.
func within(x, limit float64) bool { return x <= limit }

func checkError(who string, err, tolerance float64) error {
	if !within(err, tolerance) {
		return fmt.Errorf("the answer of %s is off by %.1e; %.0e is allowed", who, err, tolerance)
	}
	return nil
}
