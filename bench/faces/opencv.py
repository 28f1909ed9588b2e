"""Runs OpenCV's recognisers on a split that main.go sends as JSON."""

import json
import sys
import time

import cv2
import numpy as np

job = json.load(sys.stdin)
train = [cv2.imread(name, cv2.IMREAD_GRAYSCALE) for name in job["TrainFiles"]]
test = [cv2.imread(name, cv2.IMREAD_GRAYSCALE) for name in job["TestFiles"]]
names = sorted(set(job["TrainLabels"]))
labels = np.array([names.index(label) for label in job["TrainLabels"]])

results = []
for method in job["Methods"]:
    training, identifying = [], []
    for _ in range(job["Runs"]):
        recogniser = getattr(cv2.face, method + "FaceRecognizer_create")()
        start = time.perf_counter()
        recogniser.train(train, labels)
        trained = time.perf_counter()
        guesses = [recogniser.predict(image)[0] for image in test]
        identifying.append(time.perf_counter() - trained)
        training.append(trained - start)
    results.append({
        "Correct": sum(names[g] == label for g, label in zip(guesses, job["TestLabels"])),
        "TrainSeconds": min(training),
        "IdentifySeconds": min(identifying),
    })
json.dump(results, sys.stdout)
