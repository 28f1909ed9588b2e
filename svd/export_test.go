package svd

import "testing"

func set[V any](t testing.TB, variable *V, value V) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

// LowerThresholds sends small input down the paths for large matrices until the test ends.
func LowerThresholds(t testing.TB) {
	set(t, &smallWork, 0)
	set(t, &blockRows, 3)
	set(t, &bandColumns, 7)
}

// LimitSweeps caps the sweeps that take shortcuts, and all sweeps, until the test ends.
func LimitSweeps(t testing.TB, shortcuts, all int) {
	set(t, &shortcutSweeps, shortcuts)
	set(t, &maxSweeps, all)
}
