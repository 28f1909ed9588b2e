package linalg

// Progress says what a decomposition or a fit is doing.
type Progress struct {
	Stage       string
	Done, Total int // steps of this stage; Total is 0 when it is unknown
}
