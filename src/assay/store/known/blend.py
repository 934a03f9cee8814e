"""The model that `mine` scores."""

TYPES = {
    "Blend": "predict.blend.estimator:Blend",
    "Blend.Panel": "predict.blend.panel:Panel",
    "Blend.Plane": "predict.blend.panel:Plane",
    "Blend.Grid": "predict.blend.grid:Grid",
    "Blend.Trees": "predict.blend.ensembles:Trees",
}
