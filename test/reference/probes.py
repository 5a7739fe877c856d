"""scikit-learn, NumPy and PyTorch on the files that Tripline writes. Takes a folder, and prints its results as JSON."""

import json
import sys
from pathlib import Path

import numpy as np
import safetensors.numpy
import safetensors.torch
import torch
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

folder = Path(sys.argv[1])


def read(name):
    rows = json.loads((folder / f"{name}.npy.json").read_text())["rows"]
    states = np.load(folder / f"{name}.npy")
    columns = {key: np.array([row["extra"][key] for row in rows]) for key in ("isMath", "size")}
    labels = {key: np.array([row[key] for row in rows]) for key in ("label", "group")}
    return states.reshape(len(states), -1).astype(np.float64), {**columns, **labels}


def model_for(method, target, width):
    if method == "difference-of-means":
        return NearestCentroid()
    if method == "logistic":
        return make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cg", tol=1e-10))
    return make_pipeline(StandardScaler(), (Ridge if target == "size" else RidgeClassifier)(alpha=0.3 * width))


def figures(target, actual, predicted, scores):
    if target == "size":
        return {
            "r2": metrics.r2_score(actual, predicted),
            "rootMeanSquaredError": metrics.root_mean_squared_error(actual, predicted),
            "meanAbsoluteError": metrics.mean_absolute_error(actual, predicted),
            "correlation": np.corrcoef(actual, predicted)[0, 1],
        }
    found = {
        "accuracy": metrics.accuracy_score(actual, predicted),
        "balancedAccuracy": metrics.balanced_accuracy_score(actual, predicted),
        "macroF1": metrics.f1_score(actual, predicted, average="macro"),
    }
    if scores is not None:
        found["auroc"] = metrics.roc_auc_score(actual if scores.ndim == 1 else actual[:, None] == np.unique(actual), scores)
    return found


def fit(name, method, target):
    (x, columns), (held_x, held) = read(name), read(f"{name}-held")
    y, model = columns[target], model_for(method, target, x.shape[1])
    scoring = "predict" if target == "size" else None if method == "difference-of-means" else "decision_function"
    predicted = model.fit(x, y).predict(held_x)
    scores = scoring and getattr(model, scoring)(held_x)
    probabilities = model.predict_proba(held_x) if method == "logistic" else None
    ranked = probabilities if method == "logistic" and target == "label" else scores
    splits = list(GroupKFold(4).split(x, y, columns["group"]))
    folds = np.zeros(len(x), int)
    for fold, (_, test) in enumerate(splits):
        folds[test] = fold
    return {
        "labels": predicted,
        "scores": scores,
        "probabilities": probabilities,
        "figures": figures(target, held[target], predicted, ranked),
        "folds": folds,
        "outOfFold": cross_val_predict(model, x, y, cv=splits, method=scoring or "predict"),
    }


def exchange():
    """Reads Tripline's files as they are, and writes arrays and weights as a researcher would."""
    (x, columns), (held_x, _) = read("tall"), read("tall-held")
    opened = safetensors.numpy.load_file(folder / "all.safetensors")
    compact = safetensors.torch.load_file(folder / "compact.safetensors")["tokens"]
    assert np.array_equal(compact.float().numpy(), opened["tokens"])
    assert np.array_equal(np.load(folder / "tokens.npy"), opened["tokens"])
    states = opened["activations"]
    np.save(folder / "float64.npy", states.astype(np.float64))
    np.save(folder / "fortran.npy", np.asfortranarray(states))
    np.save(folder / "float16.npy", states.astype(np.float16))
    safetensors.torch.save_file({"states": torch.tensor(states).bfloat16()}, folder / "bfloat16.safetensors")

    scores = {}
    for target in ("isMath", "label"):
        pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(x, columns[target])
        scaler, model = pipeline
        arrays = {"coef": model.coef_, "intercept": model.intercept_, "mean": scaler.mean_, "scale": scaler.scale_}
        arrays["scores"] = pipeline.decision_function(x)
        # safetensors writes an array's memory as it lies, and `coef_` may lie column by column.
        arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        safetensors.numpy.save_file(arrays, folder / f"sklearn-{target}.safetensors")
        scores[f"sklearn-{target}"] = pipeline.decision_function(held_x)
    torch.manual_seed(0)
    for outputs in (1, 2):
        module = torch.nn.Sequential(torch.nn.Linear(x.shape[1], outputs))
        safetensors.torch.save_file(module.state_dict(), folder / f"torch-{outputs}.safetensors")
        logits = module(torch.tensor(held_x).float()).detach().numpy()
        scores[f"torch-{outputs}"] = logits[:, 0] if outputs == 1 else logits[:, 1] - logits[:, 0]
    return {"opened": opened, "scores": scores}


results = {"fits": [fit(**job) for job in json.load(sys.stdin)], **exchange()}
print(json.dumps(results, default=lambda array: array.tolist()))
