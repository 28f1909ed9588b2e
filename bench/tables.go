package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/subspace/subspace/plot"
)

// byGroup splits results, keeping the order in which the groups first appear.
func byGroup(results []result) (groups [][]result) {
	for _, r := range results {
		i := slices.IndexFunc(groups, func(g []result) bool { return g[0].Group == r.Group })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}

// tables returns the groups against their targets, and then every case.
func tables(results []result) string {
	summary := [][]string{{"Group", "Cases", "Geometric mean", "Worst", "Target", "Verdict"}}
	var details strings.Builder
	for _, members := range byGroup(results) {
		summary = append(summary, summaryRow(members))
		fmt.Fprintf(&details, "\n### %s\n\n%s", members[0].Group.Name, caseTable(members))
	}
	return "\n" + markdown(summary) + details.String()
}

func speedUps(members []result) (mean, worst float64) {
	worst = math.Inf(1)
	for _, r := range members {
		mean += math.Log(r.speedUp()) / float64(len(members))
		worst = min(worst, r.speedUp())
	}
	return math.Exp(mean), worst
}

func summaryRow(members []result) []string {
	g := members[0].Group
	mean, worst := speedUps(members)
	var targets []string
	met := mean >= g.Mean && worst >= g.Floor
	if g.Mean > 0 {
		targets = append(targets, fmt.Sprintf("mean %.3gx", g.Mean))
	}
	if g.Floor > 0 {
		targets = append(targets, fmt.Sprintf("each %.3gx", g.Floor))
	}
	verdict := "met"
	switch {
	case !met:
		verdict = "**missed**"
	case targets == nil:
		verdict = ""
	}
	return []string{g.Name, fmt.Sprint(len(members)), ratio(mean), ratio(worst), strings.Join(targets, ", "), verdict}
}

// ratio marks a loss in bold.
func ratio(x float64) string {
	if x < 1 {
		return fmt.Sprintf("**%.2fx**", math.Floor(100*x)/100)
	}
	return fmt.Sprintf("%.2fx", x)
}

func caseTable(members []result) string {
	header := slices.Concat([]string{"Case"}, members[0].Sides, []string{"Speed-up", "Our error", "Peer's error"})
	if members[0].Flops > 0 {
		header = append(header, "Our Gflop/s")
	}
	rows := [][]string{header}
	for _, r := range members {
		row := []string{r.Name}
		for _, times := range r.Times {
			row = append(row, times.String())
		}
		row = append(row, ratio(r.speedUp()), fmt.Sprintf("%.0e", r.Errors[0]), fmt.Sprintf("%.0e", r.Errors[r.fastestPeer()]))
		if r.Flops > 0 {
			row = append(row, fmt.Sprintf("%.1f", r.Flops/r.Times[0].median()/1e9))
		}
		rows = append(rows, row)
	}
	return markdown(rows)
}

// speedUpChart draws a line of dots for each group, a dot a case.
func speedUpChart(results []result) plot.Plot {
	groups := byGroup(results)
	slices.Reverse(groups) // the first goes on top
	wins := plot.Scatter{Label: "faster", Color: plot.Blue}
	losses := plot.Scatter{Label: "slower", Color: plot.Red, Marker: plot.Triangle}
	means := plot.Scatter{Label: "geometric mean", Color: plot.Black, Marker: plot.Plus, Size: 14}
	var names []string
	for line, members := range groups {
		names = append(names, members[0].Group.Name)
		for _, r := range members {
			dots := &wins
			if r.speedUp() < 1 {
				dots = &losses
			}
			dots.X, dots.Y = append(dots.X, r.speedUp()), append(dots.Y, float64(line))
		}
		mean, _ := speedUps(members)
		means.X, means.Y = append(means.X, mean), append(means.Y, float64(line))
	}
	return plot.Plot{
		Title: "Our speed over the fastest peer's, case by case",
		X:     plot.Axis{Label: "speed-up", Log: true}, Y: plot.Axis{Names: names},
		Layers: []plot.Layer{plot.VLine{X: 1, Color: plot.Grey}, wins, losses, means},
		Width:  960, Height: 180 + 40*len(groups),
	}
}
