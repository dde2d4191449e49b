"""Maps each stored record type to its ORM class. A record's fields are attributes of that class."""

from gapdb.domain import analyses, keypoints, suggestions, system_outputs
from gapdb.domain.corpus import Rejection
from gapdb.domain.keys import Reference
from gapdb.models import Base, analysis, corpus, keys, results
from gapdb.models import system_outputs as system_output_models

RECORD_MODELS: dict[type, type[Base]] = {
    analyses.Parse: analysis.Parse,
    analyses.Triple: analysis.Triple,
    analyses.Fit: analysis.Fit,
    analyses.ClusteredPredicate: analysis.ClusteredPredicate,
    analyses.ElbowPoint: analysis.ElbowPoint,
    analyses.NodePair: analysis.NodePair,
    analyses.Word: analysis.Word,
    analyses.Arc: analysis.Arc,
    analyses.TypedToken: analysis.TypedToken,
    analyses.ArcScore: analysis.ArcScore,
    analyses.NodeScore: analysis.NodeScore,
    keypoints.KeyPoint: analysis.KeyPoint,
    keypoints.Entailment: analysis.Entailment,
    keypoints.Evidence: analysis.Evidence,
    keypoints.Profile: analysis.Profile,
    suggestions.Grade: results.Grade,
    suggestions.Gap: results.Gap,
    suggestions.KeptPair: results.KeptPair,
    keypoints.Verdict: results.Verdict,
    system_outputs.LlmCall: system_output_models.LlmCall,
    system_outputs.CachedValue: system_output_models.CachedValue,
    system_outputs.SystemScore: system_output_models.SystemScore,
    Reference: keys.Reference,
    Rejection: corpus.Rejection,
}
