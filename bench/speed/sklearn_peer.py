"""scikit-learn on the same float32 array. Reads its settings on standard input, then times one fit per further line."""

import json
import sys
import time

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

settings = json.loads(sys.stdin.readline())
threadpool_limits(settings["threads"])
states = np.load(settings["file"])
states = states.reshape(len(states), -1)


def fit(method, labels, solver, tol=1e-4, folds=None, exact=False):
    is_number = any(isinstance(label, float) for label in labels)
    if method == "logistic":
        model = LogisticRegression(solver=solver, max_iter=10_000, tol=1e-9 if exact else tol)
    else:
        model = (Ridge if is_number else RidgeClassifier)(alpha=0.3 * states.shape[1], solver=solver)
    pipeline, scoring = make_pipeline(StandardScaler(), model), "predict" if is_number else "decision_function"
    x, y = states.astype(np.float64) if exact else states, np.array(labels, dtype=np.float32)
    started, used = time.perf_counter(), time.process_time()
    scores = cross_val_predict(pipeline, x, y, cv=PredefinedSplit(folds), method=scoring) if folds else None
    if not folds:
        pipeline.fit(x, y)
    times = {"milliseconds": 1000 * (time.perf_counter() - started), "cpu": 1000 * (time.process_time() - used)}
    return {**times, "scores": (scores if folds else getattr(pipeline, scoring)(x)).ravel().tolist()}


print("{}", flush=True)
for line in sys.stdin:
    print(json.dumps(fit(**json.loads(line))), flush=True)
