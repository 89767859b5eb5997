"""A methods paragraph, written from a run's recipe."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from segapp.io.models import PRESETS
from segapp.report.run import Run
from segapp.report.used import as_used
from segapp.report.wording import count_of, listed

REFERENCES = {
    "slic": "Achanta et al. (2012). SLIC superpixels compared to state-of-the-art superpixel "
    "methods. IEEE TPAMI. doi:10.1109/TPAMI.2012.120",
    "ncut": "Shi and Malik (2000). Normalized cuts and image segmentation. IEEE TPAMI 22(8), "
    "888–905. doi:10.1109/34.868688",
    "spectral": "von Luxburg (2007). A tutorial on spectral clustering. Statistics and Computing. "
    "doi:10.1007/s11222-007-9033-z",
    "unet": "Ronneberger, Fischer and Brox (2015). U-Net: convolutional networks for biomedical "
    "image segmentation. MICCAI.",
    "trees": "Geurts, Ernst and Wehenkel (2006). Extremely randomized trees. Machine Learning "
    "63(1).",
    "stains": "Ruifrok and Johnston (2001). Quantification of histochemical staining by color "
    "deconvolution. Analytical and Quantitative Cytology and Histology 23(4).",
    "walker": "Grady (2006). Random walks for image segmentation. IEEE TPAMI 28(11), 1768–1783. "
    "doi:10.1109/TPAMI.2006.233",
    "blobs": "Lindeberg (1998). Feature detection with automatic scale selection. International "
    "Journal of Computer Vision 30(2), 79–116. doi:10.1023/A:1008045108935",
    "superplots": "Lord, Velle, Mullins and Fritz-Laylin (2020). SuperPlots: communicating "
    "reproducibility and variability in cell biology. Journal of Cell Biology 219(6), e202001064. "
    "doi:10.1083/jcb.202001064",
}


class Methods:
    def __init__(self, run: Run, has_replicates: bool) -> None:
        self._run = run
        self.references: list[str] = []
        """In the order of their numbers."""
        self.text = " ".join(self._sentences(has_replicates))

    def _sentences(self, has_replicates: bool) -> Iterator[str]:
        run = self._run
        version = re.match(r"# Made by (segapp \S+)", run.recipe_text)
        verb = "was" if len(run.images) == 1 else "were"
        program = version[1] if version else "segapp"
        yield f"{count_of(len(run.images), 'image')} {verb} analysed with {program}."
        if not run.recipe:
            yield "The run's recipe is missing, so its steps cannot be described."
        for layer, values in run.recipe.items():
            yield f"The layer “{layer}” {self._made(layer, values)}."
            if values.get("edge_objects") == "drop":
                yield "Objects that the edge cuts were dropped."
            for name, gate in values.get("gates", {}).items():
                yield self._gated(layer, name, gate)
        if any(run.mode_of(layer) == "minus" for layer in run.layers):
            yield "Ratios are of mean intensities, with the image's background taken off both."
        corrected = sum(any(row.get("corrected") == "TRUE" for row in i.rows) for i in run.images)
        if corrected:
            yield f"Masks were corrected by hand in {count_of(corrected, 'image')}."
        if has_replicates:
            yield (
                "Images, not objects, were taken as the replicates: plots show each image's mean, "
                "and the mean of those with its 95% confidence interval by Student's t "
                f"{self._cite('superplots')}."
            )

    def _made(self, layer: str, values: Mapping[str, Any]) -> str:
        run, cite = self._run, self._cite
        mode, model = run.mode_of(layer), values.get("model")
        channels = as_used(run, layer, "channels")
        where = f" in {channels}" if channels else ""
        if mode == "minus":
            return f"is “{values['of']}” less “{values['minus']}”"
        if mode == "expansion":
            distance = as_used(run, layer, "distance") or values.get("distance")
            return (
                f"was made by expanding “{values['around']}” by {distance} pixels, without overlap"
            )
        if mode == "pieces":
            whole = f"class {values['class']} of " if "class" in values else ""
            parted = "with holes filled and touching ones separated"
            return f"is {whole}“{values['of']}” as particles, {parted}"
        if mode == "spots":
            inside = f", and counted within “{values['within']}”" if values.get("within") else ""
            return (
                f"holds spots that were detected{where} as peaks of a blob filter {cite('blobs')} "
                f"above a threshold set from each image's noise{inside}"
            )
        graph = f"{where} on a graph of SLIC superpixels {cite('slic')}"
        if mode == "around":
            return (
                f"was grown{graph}, one object around each of “{values['around']}”, by a seeded "
                f"random walk {cite('walker')}"
            )
        if mode == "objects":
            text = f"was segmented{graph} by recursive spectral cuts {cite('ncut')}"
            if model in PRESETS:
                text += f", with evidence from the preset “{model}”, a U-Net {cite('unet')}"
            else:
                text += f", with evidence from {'a taught model' if model else 'a local threshold'}"
            diameter = as_used(run, layer, "diameter")
            return f"{text}, at a typical diameter of {diameter} pixels" if diameter else text
        if mode == "classes" and model:
            return f"was classified{graph} by extremely randomized trees {cite('trees')}"
        if mode == "regions" and values.get("method") == "ncut":
            return f"was divided{graph} by normalized cuts {cite('ncut')}"
        parts = " ".join(filter(None, [as_used(run, layer, "n_clusters"), mode]))
        text = f"was divided{graph} into {parts} by spectral clustering {cite('spectral')}"
        if mode == "classes" and values.get("stains", "none") != "none":
            text += f", after colour deconvolution {cite('stains')}"
        return text

    def _gated(self, layer: str, name: str, gate: Mapping[str, Any]) -> str:
        level = as_used(self._run, layer, f"{name}_threshold")
        limits = [
            f"{side} {level or 'a level'} (set automatically)"
            if gate[side] == "auto"
            else f"{side} {gate[side]:g}"
            for side in ("above", "below")
            if side in gate
        ]
        fate = "dropped where" if gate.get("drop") else f"called “{name}” where"
        return f"Its objects were {fate} {gate.get('column')} was {listed(limits)}."

    def _cite(self, key: str) -> str:
        if REFERENCES[key] not in self.references:
            self.references.append(REFERENCES[key])
        return f"[{self.references.index(REFERENCES[key]) + 1}]"
