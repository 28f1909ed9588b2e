package pca

// history records the steps beyond a plain fit that led to a model. It is saved as it is.
type history struct {
	TotalWeight float64     `json:"total_weight,omitempty"` // 0 without weights
	Imputation  *Imputation `json:"imputation,omitempty"`
	Choice      *Choice     `json:"parallel_analysis,omitempty"`
	Rotation    string      `json:"rotation,omitempty"`
}

// consistent reports whether a loaded history is safe to use.
func (h history) consistent() bool {
	return (h.TotalWeight == 0 || h.TotalWeight >= 2) &&
		(h.Rotation == "" || h.Rotation == varimaxName) &&
		(h.Choice == nil || len(h.Choice.Variances) == len(h.Choice.Thresholds))
}
