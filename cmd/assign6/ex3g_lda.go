package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/cmd/internal/report"
	"github.com/subspace/subspace/internal/holdout"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/pca/eigenface/imageset"
	"github.com/subspace/subspace/pca/lda"
	"github.com/subspace/subspace/plot"
)

const (
	ldaComponents = 30
	folds         = 5
)

// labelled is samples, a row each, with their classes counted from 0.
type labelled struct {
	x       linalg.Matrix[float64]
	classes []int
}

// A view is where a method puts the samples in its first two dimensions.
type view struct {
	points  []point
	classes []int
}

func (l labelled) viewedAs(scores linalg.Matrix[float64]) view {
	return view{pointsOf(scores), l.classes}
}

// A pipeline is PCA followed by LDA.
type pipeline struct {
	pca *pca.Model[float64]
	lda *lda.Model[float64]
}

// fitPipeline runs LDA on the first k principal components.
func fitPipeline(ctx context.Context, principal *pca.Model[float64], k int, l labelled) (pipeline, error) {
	p := pipeline{pca: principal.Truncate(k)}
	scores, err := p.pca.Project(l.x)
	if err != nil {
		return p, err
	}
	p.lda, err = lda.Fit(ctx, scores, l.classes, lda.Options{Shrinkage: lda.NoShrinkage, NoGuess: fromScratch(l.x.Rows())})
	return p, err
}

func (p pipeline) views(l labelled) (principal, discriminant view, err error) {
	scores, err := p.pca.Project(l.x)
	if err != nil {
		return view{}, view{}, err
	}
	projected, err := p.lda.Project(scores)
	if err != nil {
		return view{}, view{}, err
	}
	return l.viewedAs(scores), l.viewedAs(projected), nil
}

// The three planes that are compared.
const (
	pcaPlane       = iota
	ldaPlane       // after a few principal components
	collapsedPlane // after N - c of them, as the sheet has it
	planes
)

// fitPlanes finds the three planes from train alone, and returns how train and test look in each.
func fitPlanes(ctx context.Context, train, test labelled, classes int) (seen, unseen [planes]view, err error) {
	principal, err := pca.Fit(ctx, train.x, pca.Options{NoGuess: fromScratch(train.x.Rows())})
	if err != nil {
		return seen, unseen, err
	}
	free := len(train.classes) - classes
	for _, choice := range []struct{ plane, k int }{{collapsedPlane, free}, {ldaPlane, safeComponents(free)}} {
		p, err := fitPipeline(ctx, principal, choice.k, train)
		if err != nil {
			return seen, unseen, err
		}
		if seen[pcaPlane], seen[choice.plane], err = p.views(train); err != nil {
			return seen, unseen, err
		}
		if unseen[pcaPlane], unseen[choice.plane], err = p.views(test); err != nil {
			return seen, unseen, err
		}
	}
	return seen, unseen, nil
}

// safeComponents stays below the N - c directions in which the classes vary within themselves.
func safeComponents(free int) int {
	if free > ldaComponents {
		return ldaComponents
	}
	return max(2, free/2)
}

func solveDiscriminant(ctx context.Context, in *inputs, s *solution) error {
	if in.seriesErr != nil {
		return in.seriesErr
	}
	set := in.comparable(s)
	names := set.Labels()
	if len(names) < 2 {
		return errors.New("LDA needs at least two series of the same proportions")
	}
	all := labelled{imageset.Matrix[float64](set), each(set.Items, func(item imageset.Item) int { return slices.Index(names, item.Label) })}
	n, pixels := all.x.Dims()
	for _, row := range rowsOf(all.x) {
		linalg.Scale(1.0/255, row)
	}

	// Coordinates in the complete PCA basis keep every distance between the
	// images, so all that follows comes out the same on these far shorter rows.
	complete, err := pca.Fit(ctx, all.x, pca.Options{NoGuess: fromScratch(n)})
	if err != nil {
		return err
	}
	if all.x, err = complete.Project(all.x); err != nil {
		return err
	}
	seen, _, err := fitPlanes(ctx, all, all, len(names))
	if err != nil {
		return err
	}
	heldOut, lastFold, err := crossValidate(ctx, all, len(names))
	if err != nil {
		return err
	}
	var neighbours [planes]int
	for i, v := range seen {
		neighbours[i] = v.sameClassNeighbours()
	}

	free := n - len(names)
	k := min(safeComponents(free), complete.Components())
	s.textf("PCA ignores who is in each picture. LDA looks for the directions in which the %d people's means lie far apart compared with the scatter of each person's own images: "+
		"it maximises wᵀ S_B w / wᵀ S_W w, where S_B is the scatter between the classes and S_W that within them, and %[1]d classes give at most %s. With %d images of %d pixels, S_W has rank %d at most, and LDA needs its inverse. "+
		"So the pixels, scaled to [0, 1], are first reduced by PCA to %s.",
		len(names), format.Count(len(names)-1, "such direction"), n, pixels, min(free, pixels), format.Count(k, "component"))
	s.figure("planes", plot.Panels{Title: in.title("All %d images, coloured by person", n), Columns: 2, Figures: []plot.Figure{
		seen[pcaPlane].figure("PCA", "component", names),
		seen[ldaPlane].figure(fmt.Sprintf("LDA after %s", format.Count(k, "component")), "discriminant", names),
	}}, "The images as points in the PCA plane and in the LDA plane", "Each point is one image.")

	table := report.Table{
		Caption: fmt.Sprintf("Images whose nearest neighbour in the plane shows the same person. Held out: %d folds, with PCA and LDA fitted again without each.", folds),
		Header:  []string{"Plane", "Images in the fit", "Images held out"},
	}
	for i, name := range []string{"PCA", fmt.Sprintf("LDA after %s", format.Count(k, "component")), "LDA after N − c components"} {
		table.Rows = append(table.Rows, []string{name, format.OutOf(neighbours[i], n), format.OutOf(heldOut[i], n)})
	}
	s.Table(table)
	s.Text(explainArms(seen[ldaPlane], set))
	s.Answer("Which separates the people better, also on images left out of the fit?", explainPlanes(neighbours, heldOut, n, len(names)))

	fitted := seen[collapsedPlane].figure(fmt.Sprintf("All %d images in the fit", n), "discriminant", names)
	strays := lastFold[collapsedPlane].figure("A fifth of them, left out of the fit", "discriminant", names)
	fitted.Equal, strays.Equal = false, false // one discriminant may dwarf the other
	s.figure("collapse", plot.Panels{Title: in.title("LDA after N − c components"), Columns: 2, Figures: []plot.Figure{fitted, strays}},
		"Fitted and held-out images in the LDA plane after many principal components",
		"With as many principal components as the sheet keeps. The two panels come from different fits, so compare only how tight the classes are.")
	s.misleads("it keeps N − c = %d principal components before LDA. That leaves LDA so much freedom that it can squeeze each person's training images towards a dot, which says nothing about new images. "+
		"Here the scatter within the classes is then %s of the total in the plane, against %s with %s; on held-out images the two get %d and %d of %d right.",
		free, format.ShortPercent(seen[collapsedPlane].withinShare(len(names))), format.ShortPercent(seen[ldaPlane].withinShare(len(names))), format.Count(k, "component"),
		heldOut[collapsedPlane], heldOut[ldaPlane], n)

	share := func(correct int) float64 { return float64(correct) / float64(n) }
	s.printf("same-class nearest neighbours of %d: PCA %d, LDA %d; right when held out: PCA %s, LDA %s",
		n, neighbours[pcaPlane], neighbours[ldaPlane], format.ShortPercent(share(heldOut[pcaPlane])), format.ShortPercent(share(heldOut[ldaPlane])))
	return s.record(map[string]any{
		"images": n, "components": k, "folds": folds,
		"pca_same_class_neighbours": neighbours[pcaPlane], "lda_same_class_neighbours": neighbours[ldaPlane],
		"pca_held_out_accuracy": share(heldOut[pcaPlane]), "lda_held_out_accuracy": share(heldOut[ldaPlane]),
	})
}

// crossValidate counts, in each plane, the held-out images whose nearest
// training image is of their class. Fold f holds out every fifth image from f on.
// The last fold's images are returned, to be drawn.
func crossValidate(ctx context.Context, all labelled, classes int) (correct [planes]int, lastFold [planes]view, err error) {
	n := len(all.classes)
	fold := func(k int) holdout.Fold { return holdout.Split(n, func(i int) bool { return i%folds == k }) }
	err = holdout.Run(min(folds, n), fold, nil, func(f holdout.Fold) error {
		train := all.subset(f.Train)
		seen, unseen, err := fitPlanes(ctx, train, all.subset(f.Test), classes)
		if err != nil {
			return err
		}
		for plane, v := range unseen {
			for i, p := range v.points {
				if j, _ := nearest(seen[plane].points, p); train.classes[j] == v.classes[i] {
					correct[plane]++
				}
			}
		}
		lastFold = unseen
		return nil
	})
	return correct, lastFold, err
}

func (l labelled) subset(indexes []int) labelled {
	return labelled{holdout.Rows(l.x, indexes), holdout.Pick(l.classes, indexes)}
}

func (v view) sameClassNeighbours() (n int) {
	others := slices.Clone(v.points)
	for i, p := range v.points {
		others[i] = point{math.Inf(1), 0} // no point is its own neighbour
		if j, _ := nearest(others, p); v.classes[j] == v.classes[i] {
			n++
		}
		others[i] = p
	}
	return n
}

// withinShare is the scatter of the points about their class means, over that about the common mean.
func (v view) withinShare(classes int) float64 {
	sums, sizes := make([]point, classes), make([]float64, classes)
	var mean point
	for i, p := range v.points {
		sums[v.classes[i]] = sums[v.classes[i]].plus(1, p)
		sizes[v.classes[i]]++
		mean = mean.plus(1/float64(len(v.points)), p)
	}
	var within, total float64
	for i, p := range v.points {
		fromClass, fromAll := p.plus(-1/sizes[v.classes[i]], sums[v.classes[i]]), p.plus(-1, mean)
		within, total = within+fromClass.dot(fromClass), total+fromAll.dot(fromAll)
	}
	return within / total
}

func (v view) figure(title, dimension string, names []string) plot.Plot {
	x, y := coordinates(v.points)
	p := plot.Plot{Title: title, X: plot.Axis{Label: "first " + dimension}, Y: plot.Axis{Label: "second " + dimension}, Equal: true, Width: 620, Height: 500}
	if linalg.MaxAbs(y) == 0 { // two people give a single discriminant
		y, p.Y.Label, p.Equal = nil, "image", false
		for i := range x {
			y = append(y, float64(i+1))
		}
	}
	p.Add(plot.Classes(x, y, v.classes, each(names, func(name string) string { return "series " + name }))...)
	return p
}

// explainArms tests whether any images lie near the centre of the plane, and whether they are the dark ones.
func explainArms(v view, set imageset.Set) string {
	order := make([]int, len(v.points))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(v.points[a].dot(v.points[a]), v.points[b].dot(v.points[b])) })
	if innermost, middle := v.points[order[0]], v.points[order[len(order)/2]]; innermost.distance(point{}) > middle.distance(point{})/2 {
		return "No image lies near the centre of the LDA plane, where the people would be confused."
	}
	brightness := func(images []int) (mean float64) {
		for _, i := range images {
			pixels := set.Items[i].Pix
			for _, p := range pixels {
				mean += float64(p) / float64(len(pixels)*len(images))
			}
		}
		return mean
	}
	few := (len(order) + 19) / 20
	inner, outer := brightness(order[:few]), brightness(order[few:])
	evidence := fmt.Sprintf("mean grey level is %.0f for the %s nearest the centre of the LDA plane, and %.0f for the rest.", inner, format.Count(few, "image"), outer)
	if inner < outer*2/3 {
		return "The people form arms that meet in the middle, where the images are dark and show little of who is in them: the " + evidence
	}
	return "Darkness does not explain which images lie between the people: the " + evidence
}

func explainPlanes(neighbours, heldOut [planes]int, n, classes int) string {
	verdict := func(counts [planes]int) string {
		switch lead := counts[ldaPlane] - counts[pcaPlane]; {
		case lead > 0:
			return "LDA is better"
		case lead < 0:
			return "PCA is better"
		}
		return "they tie"
	}
	return fmt.Sprintf("On the images in the fit %s: %d of %d have a nearest neighbour of their own class in the LDA plane, and %d in the PCA plane. "+
		"On held-out images %s: LDA gets %s right and PCA %s, where guessing gets about %s. "+
		"PCA keeps the directions of greatest variance whatever causes it, so where light changes an image more than identity does, its plane sorts the images by light. "+
		"LDA counts such variation within a person against a direction.",
		verdict(neighbours), neighbours[ldaPlane], n, neighbours[pcaPlane],
		verdict(heldOut), format.ShortPercent(float64(heldOut[ldaPlane])/float64(n)), format.ShortPercent(float64(heldOut[pcaPlane])/float64(n)), format.ShortPercent(1/float64(classes)))
}
