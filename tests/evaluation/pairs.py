import numpy as np

from pipeline.evaluation.pairs import Pair


def pair(differences, metric="user_welfare", scenario="new", baseline="old", level=100.0):
    theirs = np.full(len(differences), level)
    return Pair(scenario, baseline, metric, np.arange(len(theirs)), theirs + differences, theirs)
