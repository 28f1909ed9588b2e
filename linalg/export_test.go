package linalg

// Thresholds are the measured ones, by name.
var Thresholds = map[string]*int{
	"fewRows":        &fewRows,
	"packAColumns":   &packAColumns,
	"packBRows":      &packBRows,
	"farBytes":       &farBytes,
	"streamBlocks":   &streamBlocks,
	"streamSide":     &streamSide,
	"streamDepth":    &streamDepth,
	"stridedDepth":   &stridedDepth,
	"leastDepth":     &leastDepth,
	"blockDepth":     &blockDepth,
	"dotVectors":     &dotVectors,
	"dotTransposes":  &dotTransposes,
	"transposeCost":  &transposeCost,
	"flipCost":       &flipCost,
	"vectorsPerTask": &vectorsPerTask,
	"ownVectorBytes": &ownVectorBytes,
	"readCost":       &readCost,
	"leastChunk":     &leastChunk,
	"tasksPerChunk":  &tasksPerChunk,
	"freeCut":        &freeCut,
	"sharedLineCost": &sharedLineCost,
}
