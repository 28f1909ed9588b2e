package pca

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/subspace/subspace/internal/memory"
	"github.com/subspace/subspace/linalg"
	"github.com/subspace/subspace/pca/internal/linear"
	"github.com/subspace/subspace/svd"
)

// Errors that options and data can cause. Each comes wrapped with the details.
var (
	ErrOptions       = errors.New("invalid options")
	ErrTooFewSamples = errors.New("too few samples")
	ErrComponents    = errors.New("too many components")
	ErrShape         = linear.ErrShape
	ErrRange         = linear.ErrRange
	ErrNonFinite     = linalg.ErrNonFinite // a [*linalg.NonFiniteError] gives the cell
	ErrTooLarge      = memory.ErrTooLarge
)

// Options configure a fit. The zero value keeps every component that stands
// above rounding noise, by the fastest method that is accurate.
type Options struct {
	Method Method

	// Components is the number of axes to keep. Variance instead keeps the
	// fewest that explain this share of the total, up to 1.
	Components int
	Variance   float64

	// AtMost makes Components a limit: data of lower rank gives fewer, and no error.
	AtMost bool
	// KeepZero adds axes of zero variance, such as the normal of coplanar points, until
	// there are Components of them, or else as many as the samples or features allow.
	KeepZero bool

	// Standardize divides each feature by its standard deviation, so that
	// units do not matter. Whiten gives every score a variance of 1.
	Standardize, Whiten bool

	// FeatureNames and Metadata are kept, and saved, with the model.
	FeatureNames []string
	Metadata     map[string]string

	NoGuess    bool           // run Jacobi's method from scratch: see [svd.Options]
	Seed       uint64         // for the start of the iterative method
	OnProgress func(Progress) // called on the goroutine that fits
}

// Progress says what a fit is doing.
type Progress = linalg.Progress

// Method is a route to the principal components.
type Method int

// The methods, which the package comment compares.
const (
	Auto Method = iota
	Direct
	Dual
	SVD
	Iterative
)

var methodNames = []string{"auto", "direct", "dual", "svd", "iterative"}

func (m Method) valid() bool { return m >= 0 && int(m) < len(methodNames) }

func (m Method) String() string {
	if !m.valid() {
		return fmt.Sprintf("Method(%d)", int(m))
	}
	return methodNames[m]
}

// MarshalText returns the method's name.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText accepts a method's name in any letter case.
func (m *Method) UnmarshalText(text []byte) error {
	i := slices.Index(methodNames, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("%w: the method %q is none of %s", ErrOptions, text, strings.Join(methodNames, ", "))
	}
	*m = Method(i)
	return nil
}

// check reports what is wrong with fitting n samples of d features this way.
func (o Options) check(n, d int) error {
	switch {
	case !o.Method.valid():
		return fmt.Errorf("%w: unknown %v", ErrOptions, o.Method)
	case o.Components < 0:
		return fmt.Errorf("%w: %d components; ask for 1 or more, or 0 for all", ErrOptions, o.Components)
	case !(o.Variance >= 0 && o.Variance <= 1):
		return fmt.Errorf("%w: a share of variance lies between 0 and 1, and %g does not", ErrOptions, o.Variance)
	case o.Components > 0 && o.Variance > 0:
		return fmt.Errorf("%w: give a number of components or a share of variance, not both", ErrOptions)
	case o.KeepZero && (o.Whiten || o.Variance > 0):
		return fmt.Errorf("%w: axes of zero variance can be neither whitened nor chosen by their share", ErrOptions)
	case n < 2:
		return fmt.Errorf("%w: a variance needs at least 2 rows, and the data has %d", ErrTooFewSamples, n)
	case d < 1:
		return fmt.Errorf("%w: the data has no columns", ErrShape)
	case len(o.FeatureNames) != 0 && len(o.FeatureNames) != d:
		return fmt.Errorf("%w: %d names for %d features", ErrShape, len(o.FeatureNames), d)
	case o.AtMost:
	case o.KeepZero && o.Components > d:
		return fmt.Errorf("%w: %d features have no room for %d", ErrComponents, d, o.Components)
	case o.Components > min(n-1, d) && !o.KeepZero:
		return fmt.Errorf("%w: %d rows of %d features have at most %d; %d components need at least %d rows and %[5]d features",
			ErrComponents, n, d, min(n-1, d), o.Components, uint(o.Components)+1)
	}
	return nil
}

// byShare reports whether the number of components depends on their variances.
func (o Options) byShare() bool { return o.Variance > 0 && o.Variance < 1 }

// most returns the most components with any variance that a fit of n samples of d features can keep.
func (o Options) most(n, d int) int {
	return min(cmp.Or(o.Components, d), n-1, d)
}

func (o Options) report(stage string, done, total int) {
	if o.OnProgress != nil {
		o.OnProgress(Progress{Stage: stage, Done: done, Total: total})
	}
}

// jacobi returns the options of every decomposition in a fit.
func (o Options) jacobi() svd.Options {
	o.report("decomposing", 0, 0)
	return svd.Options{Vectors: svd.Right, NoGuess: o.NoGuess, OnProgress: o.OnProgress}
}
