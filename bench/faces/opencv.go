package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"log"
	"os"
	"os/exec"

	"github.com/subspace/subspace/pca/eigenface/imageset"
)

//go:embed opencv.py
var script string

type peerJob struct {
	TrainFiles, TrainLabels, TestFiles, TestLabels, Methods []string
	Runs                                                    int
}

type peerResult struct {
	Correct                       int
	TrainSeconds, IdentifySeconds float64
}

// openCV returns a result for each method, or none if no Python was named.
func openCV(training, test imageset.Set, runs int, methods ...string) []peerResult {
	if *python == "" {
		return nil
	}
	job := peerJob{Methods: methods, Runs: runs}
	for _, item := range training.Items {
		job.TrainFiles, job.TrainLabels = append(job.TrainFiles, item.File), append(job.TrainLabels, item.Label)
	}
	for _, item := range test.Items {
		job.TestFiles, job.TestLabels = append(job.TestFiles, item.File), append(job.TestLabels, item.Label)
	}
	command := exec.Command(*python, "-c", script)
	command.Stdin, command.Stderr = bytes.NewReader(must(json.Marshal(job))), os.Stderr
	var results []peerResult
	if err := json.Unmarshal(must(command.Output()), &results); err != nil {
		log.Fatal(err)
	}
	return results
}
