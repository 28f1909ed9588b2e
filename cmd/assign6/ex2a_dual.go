package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/subspace/subspace/cmd/internal/format"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca"
	"github.com/subspace/subspace/plot"
	"github.com/subspace/subspace/svd"
)

// maxDualPoints bounds the N x N matrix at 200 MB.
const maxDualPoints = 5000

func (in *inputs) dualCloud(ctx context.Context) (*cloud, error) {
	if n := len(in.points); n > maxDualPoints {
		return nil, fmt.Errorf("the dual method would need a %d x %[1]d matrix for these points; give at most %d", n, maxDualPoints)
	}
	return in.cloud(ctx, pca.Dual)
}

func solveDual(ctx context.Context, in *inputs, s *solution) error {
	dual, err := in.dualCloud(ctx)
	if err != nil {
		return err
	}
	direct, err := in.cloud(ctx, pca.Direct)
	if err != nil {
		return err
	}
	ofData, err := in.cloud(ctx, pca.SVD)
	if err != nil {
		return err
	}
	n, rank := len(dual.points), dual.model.Components()

	s.textf("The dual method decomposes the %d × %[1]d matrix of the centred points' dot products instead of the 2 × 2 covariance. "+
		"If Xdᵀ Xd u′ = s u′, then multiplying by Xd gives (Xd Xdᵀ)(Xd u′) = s (Xd u′): so Xd u′ is an eigenvector of the covariance, of length √s. "+
		"The detour pays when features outnumber samples, as they do for images.", n)
	if err := showDualMatrix(ctx, dual, s); err != nil {
		return err
	}
	s.Table(compareClouds("Direct", direct, "Dual", dual))
	s.textf("The largest relative disagreement between the two is %s, and between the direct method and the SVD of the data %s. A float64 carries about 16 digits.",
		format.Magnitude(disagreement(direct, dual)), format.Magnitude(disagreement(direct, ofData)))
	if direct.round() {
		s.Text("The eigenvalues are equal, so every perpendicular pair is a valid answer, and only the eigenvalues are compared.")
	}
	s.figure("dual", plot.Panels{Columns: 2, Figures: []plot.Figure{
		direct.axesFigure("Direct PCA", direct.deviations()),
		dual.axesFigure("Dual PCA", dual.deviations()),
	}}, "The eigenvectors by the two methods, side by side", "Both methods' eigenvectors, one standard deviation long.")

	s.Answer("Why do only two eigenvectors remain?", explainDualRank(n, rank))
	factor := float64(n - 1) // (N-1)/(m-1), with m = 2
	s.misleads("its dual method divides by m − 1, where its direct method divides by N − 1. Its dual eigenvalues are therefore (N − 1)/(m − 1) = %v times the direct ones, "+
		"here %s and %s. The eigenvectors are the same. This report divides by N − 1 everywhere.", factor, format.Short(factor*dual.variances[0]), format.Short(factor*dual.variances[1]))
	s.misleads("it adds 1e-15 to the eigenvalues before inverting them. Where an eigenvalue is zero, Xd u′ is rounding noise, "+
		"and scaling that up makes it look like an eigenvector. This report stops at the numerical rank, here %d.", rank)

	s.printf("dual eigenvalues %s and %s; direct PCA agrees to %s", format.Short(dual.variances[0]), format.Short(dual.variances[1]), format.Magnitude(disagreement(direct, dual)))
	return s.record(map[string]any{
		"eigenvalues": dual.variances, "eigenvectors": dual.axes, "rank": rank,
		"difference_from_direct": disagreement(direct, dual),
	})
}

// showDualMatrix prints the dual matrix and all its eigenvalues, if they fit on the page.
func showDualMatrix(ctx context.Context, c *cloud, s *solution) error {
	const widest = 8
	if len(c.points) > widest {
		return nil
	}
	gram := linalg.Gram(matrixOf(c.points).Minus(c.mean[:]))
	all, err := svd.Decompose(ctx, gram, svd.Options{Vectors: svd.None, NoGuess: true})
	if err != nil {
		return err
	}
	n := float64(len(c.points) - 1)
	s.Steps(append(matrixLines("Xdᵀ Xd = ", rowsOf(gram)), "",
		"its eigenvalues:   "+strings.Join(each(all.S, format.Short), ", "),
		"divided by N − 1:  "+strings.Join(each(all.S, func(v float64) string { return format.Short(v / n) }), ", "))...)
	return nil
}

func explainDualRank(n, rank int) string {
	text := fmt.Sprintf("Xdᵀ Xd is %d × %[1]d, but it is made from Xd, which has two rows, so its rank is at most 2: "+
		"a plane holds no more than two perpendicular directions. ", n)
	if rank < 2 {
		text += "These points lie on one line, so here only one remains. "
	}
	if n-rank == 1 {
		return text + "The other eigenvalue is zero apart from rounding, and Xd maps its vector to zero, so there is no direction to normalise."
	}
	return text + fmt.Sprintf("The other %d eigenvalues are zero apart from rounding, and Xd maps their vectors to zero, so there is no direction to normalise.", n-rank)
}

func rowsOf(m linalg.Matrix[float64]) [][]float64 {
	rows := make([][]float64, m.Rows())
	for i := range rows {
		rows[i] = m.Row(i)
	}
	return rows
}
